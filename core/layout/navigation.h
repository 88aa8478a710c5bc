#pragma once

#include "core/analysis/marks.h"
#include "core/layout/scene.h"

namespace shapescope {

/// The boxes at the other end of a visible member's lines, from left to right.
std::vector<Member> neighbours(const Scene& scene, Member member, Flow flow);

/// The box beside a visible member in its row, if any. `step` is -1 or 1.
Member beside(const Scene& scene, Member member, int step);

/// The same box in another scene of the same graph, by the names that outlast a reload.
Member counterpart(const Scene& from, Member member, const Scene& to);

/// The closed box that is nearest to a point, among the rows around it.
Member nearestBox(const Scene& scene, Point point);

} // namespace shapescope
