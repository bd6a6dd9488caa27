/* Keeps the requested input and output devices open from a dedicated thread, across hotplug events and
 * sound server restarts. No function here blocks on a device. */
#pragma once

#include "audio/inputs.h"
#include "audio/transfer.h"

typedef enum {
    DESCANT_DEVICE_CLOSED,
    DESCANT_DEVICE_OPENING,
    DESCANT_DEVICE_OPEN,
    DESCANT_DEVICE_MISSING, /* no device, or opening failed; retried periodically */
    DESCANT_DEVICE_LOST,    /* as MISSING, but the device was open before */
} DescantDeviceState;

/* The input fields describe the first requested input. */
typedef struct {
    DescantDeviceState input, output;
    char input_label[128];
    bool input_is_fallback;
    int input_rate_hz, input_channel_count;
    guint overrun_count;
    guint inputs_serial;          /* incremented when the input list may have changed */
    size_t output_queued_samples; /* written and not yet played */
    double output_latency_s;      /* from the output queue to the loudspeaker, including the sound server */
} DescantDeviceStatus;

typedef struct DescantDevices DescantDevices;

/* Returns: (transfer full) */
[[nodiscard]] DescantDevices *descant_devices_new(void);
/* If the device thread is blocked, detaches it after a timeout. */
void descant_devices_free(DescantDevices *devices);

/* Copies @requests; a @request_count of 0 closes all inputs. Only the first can fall back to the default. */
void descant_devices_request_inputs(DescantDevices *devices, const DescantInputRequest *requests,
                                    size_t request_count);
void descant_devices_request_output(DescantDevices *devices, bool enabled);

DescantDeviceStatus descant_devices_get_status(DescantDevices *devices);
/* Returns: (transfer full) (element-type DescantInput) */
[[nodiscard]] GPtrArray *descant_devices_dup_inputs(DescantDevices *devices);

/* One thread calls the next three functions. The read functions return false if nothing is queued. */
bool descant_devices_read_input(DescantDevices *devices, size_t input_index, DescantInputBlock *block);
void descant_devices_write_output(DescantDevices *devices, const DescantOutputBlock *block);
/* Reads back what the output device received, with the time at which it leaves the loudspeaker. */
bool descant_devices_read_played(DescantDevices *devices, DescantTransfer *transfer,
                                 DescantOutputBlock *block);
