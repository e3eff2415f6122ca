#include "engine/render/worker.hpp"

#include <algorithm>
#include <cmath>

namespace equilux {

PhotonSupply Job::photons_under(const LearnedTable* table) const {
    if (!scene.features.light_paths || table == nullptr) return {};
    const auto* aims = reinterpret_cast<const kernel::AimTable*>(table->rows.data());
    const double wanted =
        double{aims->photons_per_pixel} * aims->period * static_cast<double>(whole_size().pixels());
    const double grains =
        std::ceil(std::min<double>(wanted, most_photons_in_a_map) / int{kernel::PHOTON_GRAIN});
    return {static_cast<std::uint32_t>(grains) * kernel::PHOTON_GRAIN, aims->period};
}

}  // namespace equilux
