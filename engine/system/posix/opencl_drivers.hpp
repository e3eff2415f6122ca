#pragma once

#include <string>
#include <vector>

namespace equilux::os {

struct OpenClDrivers {
    std::vector<std::string> libraries;  ///< Each that can be loaded, once.
    bool all_registered = true;          ///< The loader would find every one of them by itself.
    std::vector<std::string> failures;
};

/// Those of the .icd files, those of OCL_ICD_FILENAMES, which only some loaders read, and the GPU makers'
/// own, which containers often have with no .icd file. They are left loaded.
OpenClDrivers find_opencl_drivers();

/// Whether the user has picked one driver, by naming it in OCL_ICD_VENDORS in place of a folder.
bool one_driver_is_chosen();

}  // namespace equilux::os
