// The bytes under every save.
#include "core/archive.h"

#include "core/random.h"
#include "support/outcomes.h"

namespace spall::test {
namespace {

struct Early {
    std::int32_t count = 0;
    float size = 0;
    std::string name;

    friend SPALL_FIELDS(Early, count, size, name);
};

/// The same, as a later release might have it.
struct Later {
    std::string name;
    double weight = 7;
    double size = 0;
    std::int64_t count = 0;

    friend SPALL_FIELDS(Later, name, weight, size, count);
};

constexpr Format first_version{"TESTTEST", "test file", 1}, second_version{"TESTTEST", "test file", 2};

TEST(Archive, MembersMayBeAddedMovedAndWidened) {
    Early early{-40, 0.1F, "post"};
    Later later;
    must(decode(second_version, encode(first_version, early), later));
    EXPECT_EQ(later.count, -40);
    EXPECT_EQ(later.size, double(0.1F));
    EXPECT_EQ(later.name, "post");
    EXPECT_EQ(later.weight, 7);
    EXPECT_TRUE(refused(decode(first_version, encode(first_version, later), early), "\"weight\" needs a newer Spall"));
    EXPECT_TRUE(refused(decode(first_version, encode(second_version, early), early), "version 2"));
}

TEST(Archive, NumbersComeBackBitForBit) {
    using Numbers = std::pair<std::vector<double>, std::pair<std::vector<std::int64_t>, std::vector<std::uint32_t>>>;
    Numbers written{{-0.0, 5e-324, unlimited, -unlimited}, {{INT64_MIN, INT64_MAX, -1}, {0, UINT32_MAX}}}, read;
    Random random(4);
    for (unsigned i = 0; i < 1000; ++i) {
        const std::uint64_t bits = random.bits();
        if (!std::isnan(std::bit_cast<double>(bits))) written.first.push_back(std::bit_cast<double>(bits));
        written.second.first.push_back(std::int64_t(bits) >> (i % 64));
        written.second.second.push_back(std::uint32_t(bits) >> (i % 32));
    }
    must(decode(first_version, encode(first_version, written), read));
    EXPECT_EQ(read, written);
    EXPECT_TRUE(std::signbit(read.first[0]));
}

TEST(Archive, EveryChangedBitAndEveryCutIsNoticed) {
    Early value{3, 2.5F, "a post"};
    const std::vector<std::uint8_t> whole = encode(first_version, value);
    for (std::size_t at = 0; at < whole.size(); ++at) {
        EXPECT_FALSE(decode(first_version, std::span(whole).first(at), value)) << at;
        for (unsigned bit = 0; bit < 8; ++bit) {
            std::vector<std::uint8_t> changed = whole;
            changed[at] ^= 1U << bit;
            EXPECT_FALSE(decode(first_version, changed, value)) << at;
        }
    }
}

TEST(Archive, ACountIsRefusedBeforeItIsAllocated) {
    std::int64_t count = std::int64_t{1} << 40U;
    std::vector<double> numbers;
    EXPECT_TRUE(refused(decode(first_version, encode(first_version, count), numbers), "past the limit"));

    std::vector<std::uint8_t> zeros(100000);
    std::vector<std::array<double, 1000>> large_items;
    EXPECT_TRUE(refused(decode(first_version, encode(first_version, zeros), large_items), "more memory"));
}

} // namespace
} // namespace spall::test
