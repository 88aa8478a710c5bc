#pragma once

#include "ui/state/selector.h"

namespace shapescope {

NamedSelection byName(const ShownModel& shown, const Selection& selection);
/// Empty if the view has nothing of that name.
Selection foundIn(const View& view, const NamedSelection& named);

/// The axis that "why" is about.
struct Question {
    NamedSelection tensor;
    Int axis = 0;

    bool operator==(const Question&) const = default;
};

/// What the user had before them in one graph.
struct Visit {
    Spot spot;
    QSizeF sceneSize = {}; ///< in a scene of another size, the camera shows something else
    Drawing drawing = {};
    NamedSelection selected = {};
    std::optional<Question> asked = {};

    bool operator==(const Visit&) const = default;
};

/// A place that Back and Forward return to.
struct Stop {
    Visit visit;
    std::vector<Visit> trail = {}; ///< the graphs that the user came through, the latest last

    bool operator==(const Stop&) const = default;
};

/// The places before and after the present one, as a web browser keeps them.
template <typename Place>
class History {
public:
    /// `direction` is -1 for back, and 1 for forward.
    bool canStep(int direction) const { return !(direction < 0 ? behind_ : ahead_).empty(); }

    /// For a jump from `here`, which ends what lay ahead.
    void leave(Place here) {
        constexpr std::size_t kMostPlaces = 100;
        ahead_.clear();
        if (!behind_.empty() && behind_.back() == here) return;
        if (behind_.size() == kMostPlaces) behind_.erase(behind_.begin());
        behind_.push_back(std::move(here));
    }

    /// Returns the place to go to. It needs `canStep`.
    Place step(int direction, Place here) {
        std::vector<Place>& from = direction < 0 ? behind_ : ahead_;
        std::vector<Place>& to = direction < 0 ? ahead_ : behind_;
        to.push_back(std::move(here));
        Place next = std::move(from.back());
        from.pop_back();
        return next;
    }

private:
    std::vector<Place> behind_;
    std::vector<Place> ahead_;
};

} // namespace shapescope
