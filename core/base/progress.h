/* Progress reporting for long-running operations. */
#pragma once

#include <stddef.h>

typedef struct {
    /* @task is a translated phrase; @fraction runs from 0 to 1 within it. May be called on any thread. */
    void (*report)(void *data, const char *task, double fraction);
    void *data;
} DescantProgress;

/* @progress: (nullable) */
static inline void descant_progress_report(const DescantProgress *progress, const char *task, double fraction)
{
    if (progress != nullptr)
        progress->report(progress->data, task, fraction);
}
