#pragma once

#include "core/document/document.h"

namespace shapescope {

/// Something that a runtime has timed.
struct Kernel {
    enum class Origin : std::uint8_t {
        Node,    ///< it is that node
        Fused,   ///< the runtime made it from those nodes
        Added,   ///< the runtime added it to serve that node, as it does to change a layout
        Opaque,  ///< the runtime does not tell
        Unknown, ///< the model has nothing like it
    };

    std::string name;
    std::string op = {};
    std::string provider = {};
    double microseconds = 0; ///< in a mean run, without those of its bodies
    Origin origin = Origin::Unknown;
    std::vector<NodeId> nodes = {}; ///< the first takes the time
};

/// The sizes that a value had in a run.
struct SeenShape {
    ValueId value;
    std::vector<Int> dims;
    bool mayBePermuted = false;
};

struct Profile {
    Int runs = 0; ///< that the mean is taken over; 0 if the file does not say
    std::vector<Kernel> kernels = {};
    std::vector<SeenShape> shapes = {};
    std::string caveat = {};
};

/// Reads the profiles of one runtime. Each folder under core/measure with a profilers.cpp has a function `profilers()`.
struct Profiler {
    std::string_view title;
    std::string_view format; ///< of the models that the runtime takes
    bool (*recognise)(std::string_view head) = nullptr;
    Profile (*read)(std::string_view bytes, const Document& document, const Progress& progress) = nullptr;
};

/// Those that the build has collected; cmake/Formats.cmake writes this function.
std::vector<Profiler> collectedProfilers();

/// The mean of a figure over some runs. From three runs on, the first is taken for a warm-up.
struct RunMean {
    double first = 0;
    double later = 0;

    static Int countedOf(Int runs) { return runs >= 3 ? runs - 1 : runs; }
    void add(Int run, double amount) { (run == 0 ? first : later) += amount; }
    double over(Int runs) const {
        return (runs >= 3 ? later : first + later) / static_cast<double>(std::max<Int>(countedOf(runs), 1));
    }
};

/// Whether the node multiplies matrices, in whatever form.
bool doesHeavyWork(const Inference& inference, NodeId node);

} // namespace shapescope
