// Lists a struct's members, so that core/archive.h can save them by name. docs/saves.md gives the rules.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace spall {

/// Finds the list of `T` itself, and never that of a base.
template <class T> struct FieldsOf {};

struct AnyValue {
    template <class T> operator T() const;
};

template <class T, std::size_t... index> constexpr bool takes_initialisers(std::index_sequence<index...> /*count*/) {
    return requires { T{(void(index), AnyValue{})...}; };
}

template <class T> constexpr bool has_no_more_members(auto count) {
    return takes_initialisers<T>(std::make_index_sequence<count>{}) &&
           !takes_initialisers<T>(std::make_index_sequence<count + 1>{});
}

constexpr std::size_t count_names(const char* list) {
    std::size_t count = 1;
    for (; *list != 0; ++list) count += *list == ',' ? 1 : 0;
    return count;
}

} // namespace spall

/// Stands after a struct, or with `friend` inside it. The build fails unless it names every member.
#define SPALL_FIELDS(Type, ...) SPALL_LIST_FIELDS(Type, SPALL_BIND_ALL(__VA_ARGS__), __VA_ARGS__)

/// The members in parentheses are not saved: whoever loads the struct must rebuild them.
#define SPALL_FIELDS_EXCEPT(Type, rebuilt, ...)                                                                        \
    SPALL_LIST_FIELDS(Type, SPALL_BIND_ALL(SPALL_UNWRAP rebuilt, __VA_ARGS__), __VA_ARGS__)

/// For an aggregate whose bases, in parentheses, have members. The bases are not saved with it.
#define SPALL_OWN_FIELDS(Type, bases, ...)                                                                             \
    SPALL_LIST_FIELDS(                                                                                                 \
        Type,                                                                                                          \
        static_assert(                                                                                                 \
            spall::has_no_more_members<std::remove_reference_t<decltype(listed_struct)>>(                              \
                std::integral_constant<std::size_t, spall::count_names(#bases) + spall::count_names(#__VA_ARGS__)>{}), \
            "the list of fields leaves out a member"),                                                                 \
        __VA_ARGS__)

/// Stands after an enum, and names its last value. Values are saved as numbers, so add new ones at the end.
#define SPALL_ENUM(Type, last)                                                                                         \
    constexpr Type last_value(spall::FieldsOf<Type>) { return Type::last; }                                            \
    static_assert(true)

#define SPALL_LIST_FIELDS(Type, check, ...)                                                                            \
    void list_fields(spall::FieldsOf<Type>, auto& listed_struct, auto& listing_archive) {                              \
        listing_archive.record(#__VA_ARGS__, {SPALL_RESCAN_64(SPALL_MEMBERS(__VA_ARGS__))});                           \
        check;                                                                                                         \
    }                                                                                                                  \
    static_assert(true)
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define SPALL_BIND_ALL(...) [[maybe_unused]] auto& [__VA_ARGS__] = listed_struct
#define SPALL_UNWRAP(...) __VA_ARGS__
#define SPALL_MEMBERS(first, ...) listed_struct.first __VA_OPT__(, SPALL_MORE_MEMBERS SPALL_LATER(__VA_ARGS__))
#define SPALL_MORE_MEMBERS() SPALL_MEMBERS
#define SPALL_LATER ()
#define SPALL_RESCAN_4(...) SPALL_UNWRAP(SPALL_UNWRAP(SPALL_UNWRAP(__VA_ARGS__)))
#define SPALL_RESCAN_16(...) SPALL_RESCAN_4(SPALL_RESCAN_4(SPALL_RESCAN_4(SPALL_RESCAN_4(__VA_ARGS__))))
#define SPALL_RESCAN_64(...) SPALL_RESCAN_16(SPALL_RESCAN_16(SPALL_RESCAN_16(SPALL_RESCAN_16(__VA_ARGS__))))
