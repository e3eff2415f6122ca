#include "engine/backends/twins.hpp"

#include <algorithm>
#include <regex>

namespace equilux {

namespace {

/// As "domain:bus:device.function", or empty. ROCm gives "?" for the domain.
std::string_view pci_address(const Device& device) {
    const std::string_view address = device.hardware_address;
    return address.starts_with("cl_khr_device_uuid") ? "" : address.substr(address.find(' ') + 1);
}

/// "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)" and "Intel(R) Arc(TM) A770 Graphics" are one product.
std::string product_of(const Device& device) {
    static const std::regex decoration(R"(^Mesa |\([^)]*\)| )");
    return std::regex_replace(device.info.name, decoration, "");
}

bool on_one_runtime(const Device& a, const Device& b) {
    return a.platform == b.platform && a.platform_index == b.platform_index;
}

/// Of the maker of `like`, on its runtime.
std::ptrdiff_t cards_beside(const Device& like, const std::vector<Device>& all) {
    return std::ranges::count_if(all, [&](const Device& device) {
        return device.info.type == DeviceType::Gpu && device.maker == like.maker &&
               on_one_runtime(device, like);
    });
}

}  // namespace

bool is_mesa(const Device& device) {
    return device.platform.find("rusticl") != std::string::npos ||
           device.platform.find("Clover") != std::string::npos;
}

int runtime_rank(const Device& device) {
    const auto is = [&](const char* name) { return device.platform.find(name) != std::string::npos; };
    if (device.native) return -1;  // it is listed only if it is wanted
    if (device.handle == nullptr && device.lacks_driver) return 4;
    if (is("Oclgrind") || is("FPGA Emulation")) return 3;
    if (is_mesa(device) || device.on_direct3d()) return 2;
    return is("Portable Computing Language") == (device.info.type == DeviceType::Cpu) ? 0 : 1;
}

bool same_hardware(const Device& device, const Device& other, const std::vector<Device>& all) {
    if (device.info.type != other.info.type) return false;
    const bool one_runtime = on_one_runtime(device, other);
    if (device.info.type == DeviceType::Cpu) return !one_runtime || device.info.name == other.info.name;
    // A runtime never lists a card twice, but it may list a card's tiles or slices, under one address.
    if (one_runtime) return false;
    // OpenCLOn12 gives no address, and may word the name differently, but it does know the maker.
    if (device.on_direct3d() && device.maker == other.maker &&
        cards_beside(device, all) <= cards_beside(other, all))
        return true;
    if (!device.hardware_address.empty() && device.hardware_address == other.hardware_address) return true;
    const std::string_view first = pci_address(device), second = pci_address(other);
    if (first.empty() || second.empty()) return product_of(device) == product_of(other);
    return (first.starts_with('?') || second.starts_with('?')) &&
           first.substr(first.find(':')) == second.substr(second.find(':'));
}

}  // namespace equilux
