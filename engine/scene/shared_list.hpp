#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace equilux {

/// A list of large things, which its copies share. An item that is shared is never changed, so while a copy
/// of the list is held, an item's address stands for its contents.
template <typename Item>
class SharedList {
    using Pointers = std::vector<std::shared_ptr<Item>>;

public:
    struct Iterator {
        using value_type = Item;
        using difference_type = std::ptrdiff_t;

        const Item& operator*() const { return **place; }
        Iterator& operator++() { return *this = {std::next(place)}; }
        Iterator operator++(int) { return {place++}; }
        bool operator==(const Iterator&) const = default;

        typename Pointers::const_iterator place;
    };

    Iterator begin() const { return {items_.begin()}; }
    Iterator end() const { return {items_.end()}; }
    std::size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const Item& operator[](std::size_t index) const { return *items_[index]; }
    const Item& at(std::size_t index) const { return *items_.at(index); }

    void push_back(Item item) { items_.push_back(std::make_shared<Item>(std::move(item))); }
    Item& emplace_back() { return *items_.emplace_back(std::make_shared<Item>()); }
    /// Appends another list's item without copying it.
    void share(const SharedList& other, std::size_t index) { items_.push_back(other.items_.at(index)); }
    void keep_first(std::size_t count) { items_.resize(count); }

    /// The item, to be changed. It is copied first if it is shared.
    Item& edit(std::size_t index) {
        std::shared_ptr<Item>& item = items_.at(index);
        if (item.use_count() > 1) item = std::make_shared<Item>(*item);
        return *item;
    }

private:
    Pointers items_;
};

}  // namespace equilux
