#include "analysis/pipeline/stage.h"

static_assert(DESCANT_BUILTIN_STAGE_COUNT <= DESCANT_MAX_STAGES);

#define GET_STAGE_ADDRESS(flag, stage) &(stage),
static const DescantStage *registry[DESCANT_MAX_STAGES] = {DESCANT_FOR_EACH_STAGE(GET_STAGE_ADDRESS)};
static guint stage_count = DESCANT_BUILTIN_STAGE_COUNT;

DescantStages descant_register_stage(const DescantStage *stage)
{
    g_return_val_if_fail(stage != nullptr && stage_count < DESCANT_MAX_STAGES, 0);
    g_return_val_if_fail(stage->inputs >> stage_count == 0, 0);
    registry[stage_count] = stage;
    return 1u << stage_count++;
}

guint descant_get_stage_count(void)
{
    return stage_count;
}

const DescantStage *descant_get_stage(guint index)
{
    g_return_val_if_fail(index < stage_count, nullptr);
    return registry[index];
}

DescantStages descant_get_default_stages(void)
{
    DescantStages stages = 0;
    for (guint index = 0; index < stage_count; index++)
        stages |= registry[index]->on_demand ? 0 : 1u << index;
    return stages;
}
