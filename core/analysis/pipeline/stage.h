/* The interface of an analyzer stage, and the stage registry. To add a stage, define a DescantStage in a new
 * file and add one line to stage_list.h. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "analysis/bayes/model.h"
#include "analysis/pipeline/stage_list.h"

constexpr int DESCANT_MAX_STAGES = 32;

/* A set of stages: bit N is the stage with registry index N. */
typedef guint32 DescantStages;

#define DESCANT_DECLARE_STAGE_INDEX(flag, stage) flag##_INDEX,
enum {
    DESCANT_FOR_EACH_STAGE(DESCANT_DECLARE_STAGE_INDEX) DESCANT_BUILTIN_STAGE_COUNT
};

/* One result of a stage. @value is valid only during the call that receives it. */
typedef struct {
    DescantStages stage; /* exactly one flag */
    const void *value;   /* of the stage's result type */
} DescantStageResult;

/* Parameters for one stage, of a type that the stage defines. */
typedef struct {
    DescantStages stage;
    const void *value; /* must outlive the analyzer */
} DescantStageConfig;

/* A stage's view of its analyzer, valid until the stage is freed. The analyzer updates it between batches. */
typedef struct DescantStageContext {
    DescantAnalysisBuffer *buffer;
    DescantTuning tuning;
    const DescantModel *user_model; /* (nullable) */
    const void *config;             /* (nullable): the value of this stage's DescantStageConfig */
    gint64 end_frame; /* frames from this index on are padding; G_MAXINT64 until the input ends */
    /* Passes @value, of the stage's result type, to the dependent stages and to the sink. */
    void (*emit_result)(struct DescantStageContext *context, const void *value);
} DescantStageContext;

/* Only create_state() may allocate. Results must not depend on how the frames are split into ranges. */
typedef struct {
    const char *name;
    /* The stages whose frame fields or results this one reads. Enabling this stage enables them. */
    DescantStages inputs;
    /* The output for frame N is complete when frame N + @latency_frames has been processed. */
    int latency_frames;
    bool on_demand; /* excluded from descant_get_default_stages() */

    /* The result type, which is copied bytewise between threads; 0 and nullptr if there is none. */
    size_t result_size;
    void (*offset_result)(void *value, gint64 offset_frames); /* adds to the timestamps in @value */

    /* Every function is (nullable). Without create_state(), @state is nullptr. */
    void *(*create_state)(DescantStageContext *context);
    void (*free_state)(void *state);
    /* Receives each result of @inputs, before process_range() is called for the same batch. */
    void (*consume_result)(void *state, DescantStageContext *context, const DescantStageResult *result);
    /* Receives consecutive ranges from frame 0, for which all @inputs are complete. They extend past
     * end_frame by the latency of this stage and of the stages that depend on it. */
    void (*process_range)(void *state, DescantStageContext *context, DescantFrameRange range);
    void (*flush_results)(void *state, DescantStageContext *context); /* after the last range */
} DescantStage;

#define DESCANT_DECLARE_STAGE(flag, stage)                                                                   \
    constexpr DescantStages flag = 1u << flag##_INDEX;                                                       \
    extern const DescantStage stage;
DESCANT_FOR_EACH_STAGE(DESCANT_DECLARE_STAGE)

/* Registers a stage that is defined outside this directory, and returns its flag. @stage must be static and
 * its inputs registered. Call it before any analyzer is created. */
DescantStages descant_register_stage(const DescantStage *stage);

guint descant_get_stage_count(void);
/* @index: less than descant_get_stage_count(). Returns: (transfer none) */
const DescantStage *descant_get_stage(guint index);
/* The stages of the live analysis: every registered stage that is not on_demand. */
DescantStages descant_get_default_stages(void);

/* Shifts @range back by @delay_frames, and clips it to the frames from 0 to @end_frame - 1. */
static inline DescantFrameRange descant_delay_frame_range(DescantFrameRange range, gint64 delay_frames,
                                                          gint64 end_frame)
{
    const gint64 first = MAX(range.first - delay_frames, 0);
    const gint64 end = MIN(range.first + (gint64)range.count - delay_frames, end_frame);
    return (DescantFrameRange){first, (size_t)MAX(end - first, 0)};
}
