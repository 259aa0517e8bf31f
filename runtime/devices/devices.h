// The process's OpenMP devices. They are chosen when first asked for, and each is opened when first used.
// Nothing here is ever destroyed, so calls during exit find it all intact.
#pragma once

#include "runtime/constructs/target.h"

namespace ferry {

/// Also the host's device number.
int device_count();

/// This does not open the device. Null if there is none of that number.
const DeviceInfo *describe_device(int number);

/// The device that a construct names; -1 is the default device, and a clause's number may have
/// `named_device_offset` added. Null if the construct runs on the host. Throws if the number is invalid, or
/// if offloading is mandatory and there is no device. A thread that runs another's task passes that task's
/// default device.
Target *target_for_construct(std::int64_t number, const int *default_device = nullptr);

/// The device that a routine names; -1 is the host. Null for the host. Throws if the number is invalid.
Target *target_for_routine(int number);

/// The same for the heap's managed memory, which does not keep a forked child from offloading. Without a
/// number it is the default device.
Target *target_for_heap(std::optional<int> number);

/// The devices that are open, with their numbers. Opens and chooses nothing.
std::vector<std::pair<int, Target *>> open_targets();

/// Takes a library that is being unloaded off every device.
void retire_library(const Library &library);

} // namespace ferry
