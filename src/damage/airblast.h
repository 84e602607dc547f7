// The shock wave of a hemispherical charge of TNT on the ground, by Kingery and Bulmash's fits to measurements, in the
// form of Swisdak, Simplified Kingery Airblast Calculations (1994).
#pragma once

namespace spall::damage {

struct Airblast {
    double arrival = 0;                                 ///< s
    double reflected_pressure = 0;                      ///< Pa, at its peak
    double incident_impulse = 0, reflected_impulse = 0; ///< Pa·s, side-on and face-on
};

class Charge {
public:
    explicit Charge(double tnt);

    Airblast at(double distance) const;
    /// Where the fits begin, which is about at the charge's surface.
    double radius() const { return 0.06 * scale_; }
    /// The wave is down to 0.65 kPa here, which breaks no window.
    double reach() const { return 100 * scale_; }

private:
    double scale_; ///< Hopkinson's: the cube root of the mass.
};

} // namespace spall::damage
