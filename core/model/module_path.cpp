#include "core/model/module_path.h"

#include "core/base/text.h"

namespace shapescope {

std::vector<std::string_view> dottedSteps(std::string_view name) {
    std::vector<std::string_view> steps;
    bool numbered = true;
    for (const std::string_view step : split(name, '.')) {
        if (parseInt(step) && !numbered) {
            steps.back() = {steps.back().data(), step.data() + step.size()};
        } else {
            steps.push_back(step);
        }
        numbered = parseInt(step).has_value();
    }
    return steps;
}

std::vector<std::string_view> enclosingSteps(std::string_view name) {
    std::vector<std::string_view> steps = split(name, '/');
    if (!steps.empty()) steps.pop_back();
    return steps;
}

} // namespace shapescope
