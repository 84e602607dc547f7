// The loops that only build a list, a set or a sum. Each visits its items once, in order.
#pragma once

#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

namespace spall {

/// `of(item)` for each item. `of` may also be a pointer to a member.
template <class Items, class Of> auto mapped(Items&& items, const Of& of) {
    std::vector<std::decay_t<decltype(std::invoke(of, *std::begin(items)))>> list;
    list.reserve(std::size(items));
    for (auto&& item : items) list.push_back(std::invoke(of, item));
    return list;
}

/// `of(0)` to `of(count - 1)`.
template <class Count, class Of = std::identity> auto tabulated(Count count, const Of& of = {}) {
    return mapped(std::views::iota(Count{0}, count), of);
}

template <class Items, class Keeps> auto filtered(const Items& items, const Keeps& keeps) {
    std::vector<std::ranges::range_value_t<Items>> list;
    std::ranges::copy_if(items, std::back_inserter(list), keeps);
    return list;
}

template <class T> void sort_unique(std::vector<T>& items) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

template <class Items, class Of = std::identity> auto sum_of(const Items& items, const Of& of = {}) {
    std::decay_t<decltype(std::invoke(of, *std::begin(items)))> sum{};
    for (const auto& item : items) sum += std::invoke(of, item);
    return sum;
}

} // namespace spall
