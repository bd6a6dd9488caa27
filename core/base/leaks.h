/* Excludes third-party leaks from LeakSanitizer's reports. No effect in builds without it. */
#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define DESCANT_LEAK_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define DESCANT_LEAK_SANITIZER
#endif
#endif

#ifdef DESCANT_LEAK_SANITIZER
#include <sanitizer/lsan_interface.h>
#define descant_set_leak_detection(on) ((on) ? __lsan_enable() : __lsan_disable())
#else
#define descant_set_leak_detection(on) ((void)0)
#endif
