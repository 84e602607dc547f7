// The constants of the motion solve, for both back ends. Each is a model with a source, or a numerical tolerance.
#pragma once

namespace spall::law::inline constants {

/// Stands for a limit that is never reached.
constexpr float far_limit = 1e18F;

// Numerical tolerances of contacts.

/// A sweep of Gauss-Seidel leaves each contact a spring that no load can damp. A Kelvin element in series makes it a
/// standard linear solid, which creeps at this rate, in 1/s, to this many times its first deflection.
constexpr float creep_rate = 40.0F;
constexpr float contact_creep = 4.0F;
/// Overlap that no force explains is pushed out at this rate, in 1/s, but no faster than this speed, and by no more
/// force than gives the heavier body this acceleration. So a wedged body stays wedged, and a freed one hops 3 mm.
constexpr float push_out_rate = 15.0F;
constexpr float push_out_speed = 0.25F;
constexpr float push_out_acceleration = 200.0F;
/// Nor does it squeeze the lighter body by an impulse that could give it this speed.
constexpr float popping_speed = 2.0F;
/// Overlap that is left alone: a share of the thinner body, and a greatest depth.
constexpr float slop_share = 0.005F;
constexpr float greatest_slop = 0.0005F;
/// Slower contacts do not bounce, so that things come to rest.
constexpr float bouncing_speed = 0.5F;

/// Friction is greater by this share at rest, and by half of it at this speed of slip; rock loses about as much with
/// each tenfold speed (Dieterich, 1979). So what lies on a slope at its limit stays or slides off, and does not creep.
constexpr float static_friction_gain = 0.01F;
constexpr float weakening_slip = 0.05F;

// Models of crushing.

/// Confined under an indenter, a solid bears about three times its uniaxial strength (Tabor, The Hardness of Metals).
constexpr float confinement = 3.0F;
/// A dent is this many times as wide as it is deep: the corner of a cube leaves an area of 2.6 d².
constexpr float corner_spread = 1.6F;
/// No corner is sharp: it bears as though this share of its body's radius were gone already.
constexpr float elastic_dent = 0.02F;
/// An edge that bears along less than this share of the longer body, as where bars cross, counts as a corner.
constexpr float point_like_share = 0.1F;
/// A ball or an edge is blunter, and starts to crush at a twentieth of that depth (Johnson, Contact Mechanics, 6.1).
constexpr float blunt_dent_share = 0.05F;
/// A piece that has lost this share of its thickness is crushed through. What is left is compacted, and gives no more.
constexpr float crushed_share = 0.5F;
/// The share of that depth that counts as reaching it, since a contact comes to its bottom only slowly.
constexpr float nearly_crushed = 0.95F;
/// What is crushed stays in the dent as grit, so no deeper overlap lasts than this, or this share of the thinner body.
constexpr float deepest_dent = 0.02F;
constexpr float deepest_dent_share = 0.25F;
/// An overlap this deep is being pushed out, so one that changes more slowly than this is jammed.
constexpr float jammed_dent = 0.024F;
constexpr float jammed_speed = 0.01F;

// Models of bonds.

/// A bond is a standard linear solid whose sudden stiffness is this many times its lasting one. That damps its swings
/// by up to 5.6% of critical, as is usual for buildings; concrete's dynamic modulus is about as much above its static.
constexpr float dynamic_modulus = 1.25F;
/// Fracture energy in shear and in crushing, over that in tension. Mortar joints have 125 J/m² in shear to 18.
constexpr float shear_toughness = 7.0F;
constexpr float crushing_toughness = 100.0F;
/// Porous solids are stronger while they part fast: mortar two and a half times, concrete nearly twice, glass hardly
/// at all. Half the gain is had at this speed, by a solid of this strength.
constexpr float greatest_rate_gain = 1.7F;
constexpr float rate_gain_speed = 0.01F;
constexpr float porous_strength = 2000000.0F;
/// Their fracture energy rises far more: some twentyfold under a drop weight (Zhang, Ruiz, Yu and Tarifa, 2009). But
/// no grain bridges a crack that is wider than this.
constexpr float greatest_toughness_gain = 21.0F;
constexpr float bridged_opening = 0.0025F;

// Numerical tolerances of bonds.

/// Substeps of viscosity, which damp the waves that are too short for the pieces to carry.
constexpr float bond_viscosity = 0.25F;
/// An explicit substep h is stable while (ω h)² (1 + 2 viscosity) < 4. This bounds (ω h)².
constexpr float stable_product = 2.4F;
/// Strain that no load explains, past this share of a piece's size, is drift. It is taken out at `push_out_rate`.
constexpr float drift_allowance = 0.0001F;
/// Its load explains this many times its elastic strain, which is what a substep four times as long would leave.
constexpr float softer_deflection = 16.0F;
/// No more drift is acted on at a time than this many allowances, and the elastic strain.
constexpr float drift_at_once = 10.0F;
/// A crack's springs are stable for the way its faces lay. Once those have turned this far apart, contacts take over.
constexpr float widest_crack_turn = 0.1F;
/// The most that softening may add to the strain at which a brittle bond breaks; the usual is `allowed_strain`.
constexpr float greatest_brittle_strain = 0.03F;

// Numerical tolerances of joints.

/// A joint is a standard linear solid like a contact, but its creep is measured from the poses, so it cannot drift.
constexpr float joint_creep = 1.5F;

// Numerical tolerances that choose the substep. Rates are substeps a second.

constexpr float least_rate = 480.0F;
/// For islands with live bonds, and for those with joints.
constexpr float least_live_rate = 3840.0F;
constexpr float least_joint_rate = 960.0F;
/// A heap's contacts must give by no more than this on average, nor by over this share of their thickness.
constexpr float allowed_give = 0.001F;
constexpr float allowed_give_share = 0.02F;
/// Nor may the gives of a single column as high as the heap add up to more than this. A pyramid sinks a quarter as far.
constexpr float allowed_sinking = 0.25F;
/// Where the budget allows, none gives by over this share of its thickness.
constexpr float wanted_give_share = 0.0002F;
/// Nor, in what stands calmly, by over this share. The thinnest arch that stands is then right to within 1%.
constexpr float calm_give_share = 0.00005F;
/// A brittle bond may stretch by this share of its length before it breaks, if its true strain is less.
constexpr float allowed_strain = 0.002F;
/// The same for a ductile one, before it yields. A softer lattice stores enough to whip its members as it buckles.
constexpr float allowed_ductile_strain = 0.002F;
/// A joint stretches by no more than this share of its reach, and its bodies turn by no more than this in a substep.
constexpr float allowed_stretch = 0.002F;
constexpr float allowed_turn = 0.03F;

} // namespace spall::law::inline constants
