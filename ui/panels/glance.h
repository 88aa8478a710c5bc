#pragma once

#include "ui/panels/inspector_page.h"

namespace shapescope {

/// One of the things that tell a model at a glance. Its texts are plain.
struct Figure {
    Topic topic = Topic::Model;
    std::string value;
    std::string note;
    std::string briefValue = {}; ///< for a narrow strip, if they differ
    std::string briefNote = {};
    std::string tip = {};
    Severity severity = Severity::Note;

    bool operator==(const Figure&) const = default;
};

/// Only those that mean something for this file. `totals` is null until they have arrived.
std::vector<Figure> figuresOf(const ShownModel& shown, const Totals* totals, const Findings& findings,
                              bool hasExamples);

} // namespace shapescope
