// Prints a model's findings and cost at some sizes, and saves a copy that has them fixed:
// fix_sizes MODEL COPY [SYMBOL=SIZE ...]

#include <shapescope.h>
#include <iostream>

int main(int count, char** arguments) {
    if (count < 3) return 2;
    try {
        const shapescope::InferredModel model(arguments[1], {arguments + 3, arguments + count});
        for (const shapescope::FindingInfo& finding : model.findings())
            std::cout << finding.severity << " " << finding.rule << ": " << finding.message << '\n';
        if (const auto multiplyAdds = model.cost().multiplyAdds) std::cout << *multiplyAdds << " multiply-adds\n";
        shapescope::SaveOptions options;
        options.fixed = true;
        for (const std::string& change : model.save(arguments[2], options)) std::cout << change << '\n';
    } catch (const std::exception& error) {
        std::cerr << arguments[1] << ": " << error.what() << '\n';
        return 2;
    }
}
