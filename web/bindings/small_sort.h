// Stands in for `std::sort` and `std::ranges::sort` in the WebAssembly, where their instances would be a twentieth of
// the download. No sort of Spall's has ties, so any method gives the same order. This is Shell's, with Tokuda's ratio.
#pragma once

#include <algorithm>
#include <functional>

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

namespace ranges {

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
