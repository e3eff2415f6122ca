#include "engine/scene/texel_memory.hpp"

#include <cstring>
#include <functional>
#include <new>

#include "engine/scene/rgb.hpp"

namespace equilux {

namespace {

constexpr std::align_val_t alignment{128};

}  // namespace

const std::array<float, 256>& srgb_levels() {
    static const auto levels = [] {
        std::array<float, 256> all{};
        for (std::size_t byte = 0; byte < all.size(); ++byte)
            all[byte] = decode_srgb(static_cast<float>(byte) / 255);
        return all;
    }();
    return levels;
}

void* allocate_texels(std::size_t bytes) {
    constexpr std::size_t row = 16;
    auto* memory = static_cast<std::byte*>(::operator new(bytes + row, alignment));
    std::memset(memory + bytes, 0, row);
    return memory;
}

void free_texels(void* memory) {
    ::operator delete(memory, alignment);
}

TexelPool::TexelPool(std::size_t texel_bytes)
    : size_(sizeof srgb_levels() + texel_bytes),
      used_(sizeof srgb_levels()),
      memory_(static_cast<std::byte*>(allocate_texels(size_)), free_texels) {
    std::memcpy(memory_.get(), srgb_levels().data(), used_);
}

void* TexelPool::take(std::size_t bytes) {
    return bytes > size_ - used_ ? nullptr : memory_.get() + std::exchange(used_, used_ + bytes);
}

bool TexelPool::holds(const void* memory) const {
    return !std::less<const void*>()(memory, memory_.get()) &&
           std::less<const void*>()(memory, memory_.get() + size_);
}

}  // namespace equilux
