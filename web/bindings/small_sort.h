// Stands in for `std::sort` and `std::ranges::sort` in the WebAssembly, where their instances would be a twentieth of
// the download. No sort of Spall's has ties, so any method gives the same order. This is Shell's, with Tokuda's ratio.
// The stable sorts all share one instance, which orders indices.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace std {

template <class Iterator, class Less = less<>> void small_sort(Iterator first, Iterator last, Less is_less = {}) {
    const ptrdiff_t count = last - first;
    for (ptrdiff_t gap = count; gap > 1;) {
        gap = gap < 9 ? 1 : (gap / 9 * 4) | 1;
        for (ptrdiff_t next = gap; next < count; ++next) {
            auto item = std::move(first[next]);
            ptrdiff_t place = next;
            for (; place >= gap && is_less(item, first[place - gap]); place -= gap)
                first[place] = std::move(first[place - gap]);
            first[place] = std::move(item);
        }
    }
}

[[gnu::noinline]] inline vector<size_t> stable_order(size_t count, bool (*is_less)(void*, size_t, size_t),
                                                     void* context) {
    vector<size_t> order(count);
    std::iota(order.begin(), order.end(), size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return is_less(context, a, b); });
    return order;
}

template <class Iterator, class Less> void small_stable_sort(Iterator first, Iterator last, Less is_less) {
    auto by_index = [&](size_t a, size_t b) -> bool { return is_less(first[a], first[b]); };
    const auto call = [](void* context, size_t a, size_t b) {
        return (*static_cast<decltype(by_index)*>(context))(a, b);
    };
    vector<size_t> order = stable_order(size_t(last - first), call, &by_index);
    for (size_t start = 0; start < order.size(); ++start) {
        size_t place = start;
        for (; order[place] != start; place = std::exchange(order[place], place))
            std::swap(first[place], first[order[place]]);
        order[place] = place;
    }
}

namespace ranges {

template <range Items, class Less = less, class Key = identity>
void small_stable_sort(Items&& items, Less is_less = {}, Key key = {}) {
    std::small_stable_sort(ranges::begin(items), ranges::end(items), [&](const auto& a, const auto& b) {
        return is_less(std::invoke(key, a), std::invoke(key, b));
    });
}

template <random_access_iterator Iterator, class Less = less, class Key = identity>
void small_sort(Iterator first, Iterator last, Less is_less = {}, Key key = {}) {
    std::small_sort(first, last,
                    [&](const auto& a, const auto& b) { return is_less(std::invoke(key, a), std::invoke(key, b)); });
}

template <range Items, class Less = less, class Key = identity>
void small_sort(Items&& items, Less is_less = {}, Key key = {}) {
    ranges::small_sort(ranges::begin(items), ranges::end(items), is_less, key);
}

} // namespace ranges
} // namespace std

#define sort small_sort
#define stable_sort small_stable_sort
