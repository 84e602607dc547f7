// The frame carries everything. Studs hang outside it from the plates and the end ties, each board hangs on one stud
// and each tile on one rafter, so nothing props or braces the frame when a post is lost.
#include <spall/structures.h>

#include "asset/checks.h"
#include "core/text.h"
#include "structures/parts.h"

namespace spall {
namespace {

using namespace structures;

constexpr double plinth_height = 0.25, nogging_top = 1.05;
constexpr double stud_depth = 0.05, stud_width = 0.07;
constexpr int rafters_per_bay = 4;
constexpr double unbonded_gap = 0.012; ///< Between neighbours that are not bonded.
constexpr double pitch_sine = 0.6, pitch_cosine = 0.8, slope = pitch_sine / pitch_cosine;

PieceDef wood(std::string name, Vec3 grain = {1, 0, 0}) {
    return {.material = materials::wood, .grain = grain, .name = std::move(name)};
}

class Barn {
public:
    explicit Barn(const BarnDef& def)
        : def_(def), bays_(count_of(def.length, 3, 2)), tallness_(std::max(1.0, def.height / BarnDef{}.height)),
          timber_(0.13 * std::sqrt(tallness_ * std::max(1.0, def.width * def.length / bays_ / 19))),
          bay_((def.length - timber_) / bays_),
          // Deep enough to carry the eaves clear of the boards.
          rafter_depth_(std::max({0.1, 0.025 * def.width, pitch_sine * (timber_ + 0.036)})),
          // Nothing braces the roof along its length, so a long rafter must be wide enough not to rack.
          rafter_width_(std::max(0.06, 0.01 * def.width)), tie_depth_(std::max(0.12, 0.03 * def.width)),
          // Deep enough to span a bay under the roof, and not to overhang one.
          plate_depth_(square(tallness_) * std::max(0.08, 0.0052 * bay_ * std::sqrt(def.width / timber_))),
          post_top_(def.height - plate_depth_), swing_(0.012 * def.height) {}

    Result<Asset> build() {
        for (int index = 0; index < 4; ++index) add_plinth(index);
        for (const int index : {0, 2}) {
            add_posts(index);
            add_plate(index);
            add_roof(index);
            clad_side(index);
            clad_gable(index + 1);
        }
        for (int post = 0; post <= bays_; ++post) add_tie(post);
        add_ridge();
        builder_.auto_bond(frame_, {.material = materials::joinery});
        return builder_.build();
    }

private:
    /// Its origin is on the ground, in the middle of the frame's outer face.
    Pose wall(int index) const {
        return Pose{{}, side(index).turn} * Pose{{0, 0, (index % 2 == 0 ? def_.width : def_.length) / 2}, {}};
    }
    double post_x(double post) const { return (post - bays_ / 2.0) * bay_; }
    double rafter_x(double rafter) const { return post_x(rafter / rafters_per_bay); }
    /// The height of the rafters' backs, this far in from a side wall's outer face.
    double roof_height(double inwards) const {
        return def_.height + (inwards - timber_) * slope + rafter_depth_ / pitch_cosine;
    }
    bool is_doorway(int index, int bay) const { return index == 0 && bay == bays_ / 2; }
    void join_frame(const Pieces& pieces) { frame_.insert(frame_.end(), pieces.begin(), pieces.end()); }

    void add_plinth(int index) {
        constexpr double ledge = 0.05, thickness = 0.1;
        const bool is_gable = index % 2 != 0;
        const double inner = std::max(timber_, swing_ + thickness);
        const double half = is_gable ? def_.width / 2 - inner : def_.length / 2 + ledge;
        const std::uint32_t plinth =
            add_box(builder_, {-half, 0, -inner}, {half, plinth_height, ledge}, wall(index),
                    {.material = materials::stone, .fixed = true, .name = concat("footing/", side(index).name)});
        frame_.push_back(plinth);
        for (int bay = 0; bay < (is_gable ? 1 : bays_); ++bay) {
            if (is_doorway(index, bay)) continue;
            const double width = (is_gable ? 2 * half : bay_ - timber_) - 2 * unbonded_gap;
            const Vec3 start{(is_gable ? 0 : post_x(bay + 0.5)) - width / 2, plinth_height, -swing_ - thickness / 2};
            Pieces panel = lay_running_bond(
                builder_, wall(index) * Pose{start, {}}, {width, nogging_top - plinth_height, thickness},
                count_of(width, 0.55), 4, {.material = materials::brick, .name = concat("nogging/", side(index).name)});
            panel.push_back(plinth);
            builder_.auto_bond(panel, {.material = materials::nogging});
        }
    }

    /// Fills the angle at the origin of `corner`, between a post's side, down y, and a beam's underside, along x.
    void add_brace(const Pose& corner) {
        constexpr double inner = 0.48, outer = 0.62;
        frame_.push_back(add_hull(builder_, prism({{0, -inner}, {0, -outer}, {outer, 0}, {inner, 0}}, -0.04, 0.04),
                                  corner, wood("brace", {1, 1, 0})));
    }

    void add_posts(int index) {
        for (int post = 0; post <= bays_; ++post) {
            const bool is_corner = post == 0 || post == bays_;
            // Between the corners, posts count from the west.
            const std::string name = is_corner ? corner_name(post == 0 ? (index + 3) % 4 : index)
                                               : concat(side(index).name, "-", index == 0 ? post : bays_ - post);
            const auto at = [&](double height) { return wall(index) * Vec3{post_x(post), height, -timber_ / 2}; };
            join_frame(
                builder_.add_member(at(plinth_height), at(post_top_), {timber_, timber_}, 3, wood("post/" + name)));
            const auto brace_towards = [&](int quarter_turns, double height) {
                add_brace(Pose{at(height), side((index + quarter_turns) % 4).turn} * Pose{{timber_ / 2, 0, 0}, {}});
            };
            brace_towards(1, post_top_ - tie_depth_);
            if (is_corner) brace_towards(post == 0 ? 0 : 2, post_top_);
        }
    }

    /// Its segments end midway between rafters.
    void add_plate(int index) {
        Pieces segments;
        for (int rafter = 0; rafter <= bays_ * rafters_per_bay; ++rafter) {
            segments.push_back(add_box(builder_,
                                       {std::max(rafter_x(rafter - 0.5), -def_.length / 2), post_top_, -timber_},
                                       {std::min(rafter_x(rafter + 0.5), def_.length / 2), def_.height, 0}, wall(index),
                                       wood(concat("plate/", side(index).name))));
        }
        builder_.auto_bond(segments);
        join_frame(segments);
    }

    void add_tie(int post) {
        const Vec3 middle{post_x(post), post_top_ - tie_depth_ / 2, 0}, half{0, 0, def_.width / 2 - timber_};
        join_frame(builder_.add_member(middle - half, middle + half, {timber_, tie_depth_}, gable_panels(),
                                       wood(concat("tie/", post))));
    }

    /// In `section`, x runs in from the side wall's outer face.
    Pieces add_rafter(const Pose& section, const std::string& name) {
        const double run = def_.width / 2;
        const auto back = [&](double x) { return Vec3{x, roof_height(x)}; };
        const auto square_below = [&](double x) { return back(x) + Vec3{pitch_sine, -pitch_cosine} * rafter_depth_; };
        const double toe = timber_ - rafter_depth_ / pitch_sine, half = rafter_width_ / 2;
        const Vec3 plumb_below = back(run) - Vec3{0, rafter_depth_ / pitch_cosine};
        Pieces segments;
        for (const Hull& hull :
             {prism({back(toe), {timber_, def_.height}, square_below(run / 3), back(run / 3)}, -half, half),
              prism({back(run / 3), square_below(run / 3), square_below(run * 2 / 3), back(run * 2 / 3)}, -half, half),
              prism({back(run * 2 / 3), square_below(run * 2 / 3), plumb_below, back(run)}, -half, half)}) {
            segments.push_back(add_hull(builder_, hull, section, wood(name, {pitch_cosine, pitch_sine, 0})));
        }
        builder_.auto_bond(segments);
        join_frame(segments);
        return segments;
    }

    /// A piece stands for a patch of lapped tiles, thick at its lower edge. Each rafter segment bears whole ones.
    void add_tiles(const Pose& section, const Pieces& rafter, const std::string& name) {
        const double run = def_.width / 2, half = (bay_ / rafters_per_bay - unbonded_gap) / 2;
        const int rows = count_of(run / 3, 0.45);
        const double eaves = timber_ - rafter_depth_ / pitch_sine - 0.1;
        const std::array<double, 4> limits{eaves, run / 3, run * 2 / 3, run};
        for (int segment = 0; segment < 3; ++segment) {
            const double step = (limits[segment + 1] - limits[segment]) / rows;
            for (int row = 0; row < rows; ++row) {
                const double from = limits[segment] + row * step + unbonded_gap / 2, to = from + step - unbonded_gap;
                const Vec3 low{from, roof_height(from)}, high{to, roof_height(to)};
                const Hull wedge = prism({low, high, high + Vec3{0, 0.02}, low + Vec3{0, 0.06}}, -half, half);
                const std::uint32_t tile =
                    add_hull(builder_, wedge, section, {.material = materials::tile, .name = name});
                builder_.add_bond(rafter[segment], tile, {.material = materials::nails});
            }
        }
    }

    void add_roof(int index) {
        for (int rafter = 0; rafter <= bays_ * rafters_per_bay; ++rafter) {
            const Pose section = wall(index) * Pose{{rafter_x(rafter), 0, 0}, side(1).turn};
            add_tiles(section, add_rafter(section, concat("rafter/", side(index).name)),
                      concat("tile/", side(index).name));
        }
    }

    void add_ridge() {
        const double height = roof_height(def_.width / 2) - 0.075;
        for (int rafter = 0; rafter < bays_ * rafters_per_bay; ++rafter) {
            frame_.push_back(builder_.add_span({rafter_x(rafter) + rafter_width_ / 2, height, 0},
                                               {rafter_x(rafter + 1) - rafter_width_ / 2, height, 0}, {0.07, 0.07},
                                               wood("ridge")));
        }
    }

    double board_height() const {
        const double covered = def_.height - 0.08 - boards_foot;
        return covered / count_of(covered, 0.24);
    }
    /// Odd, so that a stud reaches the apex.
    int gable_panels() const { return count_of(def_.width, 1.3, 2) | 1; }

    std::uint32_t add_stud(int index, double x, double foot, double top) {
        frame_.push_back(add_box(builder_, {x - stud_width / 2, foot, 0}, {x + stud_width / 2, top, stud_depth},
                                 wall(index), wood("stud", {0, 1, 0})));
        return frame_.back();
    }

    /// Feather-edged. Its upper edge may be shorter than its lower one.
    void add_board(int index, std::uint32_t stud, double foot, double head, std::array<double, 2> lower,
                   std::array<double, 2> upper) {
        Hull board;
        for (std::size_t end = 0; end < 2; ++end) {
            for (const double out : {0.0, 0.032}) board.points.push_back({lower[end], foot, stud_depth + out});
            for (const double out : {0.0, 0.012})
                board.points.push_back({upper[end], head - unbonded_gap, stud_depth + out});
        }
        builder_.add_bond(stud, add_hull(builder_, board, wall(index), wood(concat("board/", side(index).name))),
                          {.material = materials::nails});
    }

    /// Shards around a point off its middle, puttied to the stud along the edge at `near`.
    void add_pane(int index, std::uint32_t stud, double near, double far, double foot, double top) {
        const Vec3 hub{near + 0.57 * (far - near), foot + 0.44 * (top - foot)};
        const std::array<Vec3, 6> rim{{{near, top},
                                       {near, foot},
                                       {near + 0.4 * (far - near), foot},
                                       {far, foot},
                                       {far, top},
                                       {near + 0.5 * (far - near), top}}};
        PieceDef glass{.material = materials::glass, .name = concat("pane/", side(index).name)};
        if (def_.glass_ground_only) glass.filter.mask = CollisionFilter::ground;
        Pieces shards;
        for (std::size_t i = 0; i < rim.size(); ++i) {
            shards.push_back(
                add_hull(builder_, prism({hub, rim[i], rim[(i + 1) % rim.size()]}, 0.03, 0.036), wall(index), glass));
        }
        builder_.auto_bond(shards);
        builder_.add_bond(stud, shards[0], {.material = materials::putty});
    }

    void clad_side(int index) {
        const int rows = count_of(def_.height - 0.08 - boards_foot, board_height());
        const auto row_foot = [&](int row) { return boards_foot + row * board_height(); };
        const int sill = 2, head = 5;
        for (int panel = 0; panel < 2 * bays_; ++panel) {
            const double x = post_x((panel + 0.5) / 2);
            const bool is_first = panel == 0, is_last = panel == 2 * bays_ - 1;
            const std::array<double, 2> ends{is_first ? -def_.length / 2 : x - bay_ / 4 + swing_ / 4,
                                             is_last ? def_.length / 2 : x + bay_ / 4 - swing_ / 4};
            const int first_row = is_doorway(index, panel / 2) ? std::min(rows - 1, 8) : 0;
            const bool has_window = first_row == 0 && !is_first && !is_last && panel % 3 == 1;
            const std::uint32_t stud = add_stud(index, x, row_foot(first_row), def_.height - 0.03);
            for (int row = first_row; row < rows; ++row) {
                if (!has_window || row < sill || row >= head)
                    add_board(index, stud, row_foot(row), row_foot(row + 1), ends, ends);
            }
            if (!has_window) continue;
            add_pane(index, stud, x - stud_width / 2, ends[0], row_foot(sill), row_foot(head));
            add_pane(index, stud, x + stud_width / 2, ends[1], row_foot(sill), row_foot(head));
        }
    }

    void clad_gable(int index) {
        constexpr double clearance = 0.05;
        const double half = def_.width / 2 + stud_depth;
        const auto headroom = [&](double x) { return roof_height(def_.width / 2 - std::abs(x)) - clearance; };
        const auto half_width_at = [&](double y) { return std::min(half, (headroom(0) - y) / slope); };
        const double panel_width = 2 * half / gable_panels();
        for (int panel = 0; panel < gable_panels(); ++panel) {
            const double x = (panel + 0.5) * panel_width - half;
            const double top = headroom(std::abs(x) + stud_width / 2);
            const std::uint32_t stud = add_stud(index, x, boards_foot, top);
            // Above a stud's head, the next one towards the middle carries the boards out to the roof line.
            for (double foot = boards_foot; foot + board_height() < top; foot += board_height()) {
                const double head = foot + board_height();
                const auto edge = [&](double y) {
                    std::array<double, 2> ends{};
                    for (const int end : {0, 1}) {
                        const double sign = 2 * end - 1, next = x + sign * panel_width;
                        const bool has_neighbour =
                            std::abs(next) < half && head < headroom(std::abs(next) + stud_width / 2);
                        ends[end] = has_neighbour ? x + sign * (panel_width - swing_ / 2) / 2 : sign * half_width_at(y);
                    }
                    return ends;
                };
                // The last board on a stud stays clear of the one that passes over it.
                add_board(index, stud, foot, head + board_height() < top ? head : head - 0.03, edge(foot), edge(head));
            }
        }
    }

    static constexpr double boards_foot = nogging_top - 0.05;

    BarnDef def_;
    int bays_;
    double tallness_; ///< Posts and plates grow stouter with it, or the frame would sway and the studs swing.
    double timber_;   ///< The width of posts, plates and ties.
    double bay_, rafter_depth_, rafter_width_, tie_depth_, plate_depth_, post_top_;
    double swing_; ///< Room for the foot of a stud to move as the frame takes its load.
    Builder builder_;
    Pieces frame_;
};

} // namespace

Result<Asset> barn(const BarnDef& def) {
    const Status status =
        first_failure({check_range("length", def.length, 4, 60), check_range("width", def.width, 3, 12),
                       check_range("height", def.height, 2.4, 6)});
    if (!status) return in_place("barn", status.error());
    return Barn(def).build();
}

} // namespace spall
