#include "engine/system/gpus.hpp"

#include <cwchar>
#include <set>

#include "engine/system/windows/win32.hpp"

namespace equilux::os {

std::vector<SystemGpu> system_gpus() {
    std::set<GpuMaker> makers;
    DISPLAY_DEVICEW adapter{.cb = sizeof adapter};
    for (DWORD index = 0; ::EnumDisplayDevicesW(nullptr, index, &adapter, 0) != FALSE; ++index) {
        if (unsigned maker = 0; std::swscanf(adapter.DeviceID, L"PCI\\VEN_%4x", &maker) == 1)
            makers.insert(GpuMaker{maker});
    }
    std::vector<SystemGpu> gpus;
    for (const GpuMaker maker : {GpuMaker::Nvidia, GpuMaker::Amd, GpuMaker::Intel}) {
        if (makers.contains(maker))
            gpus.push_back(
                {maker, "no OpenCL driver lists it; install the driver from its maker's own site"});
    }
    return gpus;
}

}  // namespace equilux::os
