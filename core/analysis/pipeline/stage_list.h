/* The built-in stages, in execution order: a stage follows its inputs. A line declares the stage's flag and
 * its DescantStage, and adds NAME_stage.c in this directory to the build. */
#pragma once

#define DESCANT_FOR_EACH_STAGE(STAGE)                                                                        \
    STAGE(DESCANT_STAGE_PITCH, descant_pitch_stage)                                                          \
    STAGE(DESCANT_STAGE_METRICS, descant_metrics_stage)                                                      \
    STAGE(DESCANT_STAGE_FRAMES, descant_frames_stage)                                                        \
    STAGE(DESCANT_STAGE_SPECTRUM, descant_spectrum_stage)                                                    \
    STAGE(DESCANT_STAGE_SCALE, descant_scale_stage)                                                          \
    STAGE(DESCANT_STAGE_GATE, descant_gate_stage)                                                            \
    STAGE(DESCANT_STAGE_NOTES, descant_notes_stage)                                                          \
    STAGE(DESCANT_STAGE_PREDICTIONS, descant_predictions_stage)                                              \
    STAGE(DESCANT_STAGE_ENSEMBLE, descant_ensemble_stage)
