/* Waiting with a timeout. */
#pragma once

#include <semaphore.h>
#include <time.h>

static inline struct timespec descant_compute_deadline(clockid_t clock, double delay_s)
{
    const long long ns_per_s = 1000000000;
    struct timespec now;
    clock_gettime(clock, &now);
    const long long nanoseconds = now.tv_nsec + (long long)(delay_s * 1e9);
    return (struct timespec){now.tv_sec + nanoseconds / ns_per_s, nanoseconds % ns_per_s};
}

static inline void descant_semaphore_wait(sem_t *semaphore, double timeout_s)
{
    const struct timespec deadline = descant_compute_deadline(CLOCK_MONOTONIC, timeout_s);
    sem_clockwait(semaphore, CLOCK_MONOTONIC, &deadline);
}
