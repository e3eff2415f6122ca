#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

// Images and panoramas are most of a scene's memory, so they are stored as the kernels read them, and the
// device tables borrow them instead of holding a copy.

namespace equilux {

/// The linear value of each sRGB byte, with which the table of texels starts.
const std::array<float, 256>& srgb_levels();

/// Aligned for a device to read in place, and padded with zeros to whole rows of 16 bytes.
void* allocate_texels(std::size_t bytes);
void free_texels(void* memory);

/// One block for many images: srgb_levels(), and then their texels.
class TexelPool {
public:
    explicit TexelPool(std::size_t texel_bytes);

    /// Null if there is no room.
    void* take(std::size_t bytes);
    bool holds(const void* memory) const;
    std::span<const std::byte> bytes() const { return {memory_.get(), size_}; }

private:
    std::size_t size_, used_;
    std::unique_ptr<std::byte, decltype(&free_texels)> memory_;
};

/// Takes from its pool, if it has one with room. A copy of a pooled vector has memory of its own.
template <typename Value>
struct TexelAllocator {
    using value_type = Value;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    TexelAllocator() = default;
    explicit TexelAllocator(std::shared_ptr<TexelPool> source) : pool(std::move(source)) {}
    template <typename Other>
    explicit TexelAllocator(const TexelAllocator<Other>& other) : pool(other.pool) {}

    Value* allocate(std::size_t count) {
        void* pooled = pool ? pool->take(count * sizeof(Value)) : nullptr;
        return static_cast<Value*>(pooled != nullptr ? pooled : allocate_texels(count * sizeof(Value)));
    }
    void deallocate(Value* values, std::size_t /*count*/) {
        if (!pool || !pool->holds(values)) free_texels(values);
    }
    TexelAllocator select_on_container_copy_construction() const { return {}; }
    friend bool operator==(const TexelAllocator&, const TexelAllocator&) = default;

    std::shared_ptr<TexelPool> pool;
};

}  // namespace equilux
