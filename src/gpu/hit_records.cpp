#include "gpu/hit_records.h"

#include "gpu/records.h"

#include <bit>
#include <cstring>
#include <numeric>
#include <tuple>

namespace spall::gpu {

void take_touches(std::vector<Hit>& hits, double tick, std::vector<Touch>* touches) {
    constexpr std::size_t room = sizeof(TouchRecord) / sizeof(Hit);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < hits.size(); ++i) {
        const Hit hit = hits[kept++] = hits[i];
        if (hit.time_left < 0) continue;
        if (touches != nullptr) {
            TouchRecord record{};
            std::memcpy(static_cast<void*>(&record), &hits[i + 1], sizeof record);
            Touch touch{{hit.a, hit.b}, {}, record.point.as<double>(), hit.normal.as<double>(), tick - hit.time_left};
            for (std::size_t side = 0; side < 2; ++side) {
                const Velocity& velocity = record.velocities[side];
                touch.motions[side] = {pose_of(record.poses[side]), velocity.linear.as<double>(),
                                       velocity.angular.value.as<double>()};
            }
            touches->push_back(advanced(touch, record.delay));
        }
        i += room;
    }
    hits.resize(kept);
}

void HitSorter::sort(std::span<const Hit> hits) {
    constexpr Word digit_bits = 9, digit_mask = (1U << digit_bits) - 1;
    order_.resize(hits.size());
    dealt_.resize(hits.size());
    Word bits = 0;
    for (Word i = 0; i < hits.size(); ++i) {
        order_[i] = {hits[i].a, i};
        bits |= hits[i].a;
    }
    for (Word shift = 0; shift < Word(std::bit_width(bits)); shift += digit_bits) {
        std::array<Word, digit_mask + 2> starts{};
        for (const auto& item : order_) ++starts[(item[0] >> shift & digit_mask) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const auto& item : order_) dealt_[starts[item[0] >> shift & digit_mask]++] = item;
        order_.swap(dealt_);
    }
    for (auto first = order_.begin(); first != order_.end();) {
        const auto last = std::find_if(first, order_.end(), [&](const auto& item) { return item[0] != (*first)[0]; });
        std::ranges::sort(first, last, {}, [&](const auto& item) {
            const Hit& hit = hits[item[1]];
            return std::tuple(hit.b, -hit.impulse, hit.point.x, hit.point.y, hit.point.z, hit.speed);
        });
        first = last;
    }
}

void HitSorter::merge(std::span<Hit> hits, std::vector<HitRecord>& records) {
    for (Hit& hit : hits) {
        if (hit.a < hit.b) continue;
        std::swap(hit.a, hit.b);
        hit.normal = -hit.normal;
    }
    sort(hits);
    records.reserve(hits.size());
    for (const auto& item : order_) {
        const Hit& hit = hits[item[1]];
        if (records.empty() || records.back().a != hit.a || records.back().b != hit.b) {
            records.push_back({hit.a, hit.b, hit.point.as<double>(), hit.normal.as<double>(), hit.speed, hit.impulse});
            continue;
        }
        HitRecord& record = records.back();
        record.speed = std::max<double>(record.speed, hit.speed);
        record.impulse += hit.impulse;
        record.point += (hit.point.as<double>() - record.point) * (hit.impulse / record.impulse);
    }
}

} // namespace spall::gpu
