#include "core/analysis/precision.h"
#include "core/document/size_guide.h"
#include "core/document/summary.h"
#include "tests/support/archives.h"
#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class CoremlTest : public QObject {
    Q_OBJECT

    static Bytes array(std::string_view name, const Ints& shape) {
        constexpr Int kFloat32 = 65568;
        Bytes type = field(2, kFloat32);
        for (const Int size : shape) type += field(1, size);
        return field(1, name) + field(3, field(5, type));
    }
    static Bytes layer(std::string_view input, std::string_view output, std::uint32_t kind, const Bytes& parameters) {
        return field(1, field(2, input) + (output.empty() ? "" : field(3, output)) + field(kind, parameters));
    }
    static Bytes specification(const Bytes& input, const Bytes& output, std::uint32_t kind, const Bytes& contents) {
        return field(1, 4) + field(2, field(1, input) + field(10, output)) + field(kind, contents);
    }

private Q_SLOTS:
    void aNetworkComputesItsShapesAsFloats() {
        QCOMPARE(sizesOfOutputs(Opened(dataPath("encoder.mlmodel"), {{}, {"tokens=1x13"}})), "[1, 12, 12][1, 12]");
    }

    void anOldNetworkHasNoBatch() {
        const Opened opened(dataPath("rank5.mlmodel"), {{}, {"image=3x45x71"}});
        QCOMPARE(opened.sizes("flat"), "[16, 1, 1]");
        QCOMPARE(opened.type("scores"), "f64 [5]");
    }

    void aProgramHasStatesAndCompressedWeights() {
        const Opened opened(dataPath("state.mlpackage"), {{}, {"chunk=1x8x13"}});
        QCOMPARE(sizesOfOutputs(opened), "[1, 13, 12]");
        QVERIFY(opened.model().values[firstNode(opened, "read_state").inputs[0]].isState());
        QCOMPARE(precisionOf(opened.model(), opened.inference(), opened.node(firstNode(opened, "conv").name))
                     .value_or(Precision())
                     .name(),
                 "int8 weights");
    }

    void enumeratedShapesAreTheStopsOfASlider() {
        const Opened opened(dataPath("enumerated.mlpackage"));
        const SymbolId length = opened.inference().findSymbol("tokens_dim1");
        QCOMPARE(opened.document->guide().steps(length), (std::vector<Int>{8, 16, 32}));
        const Opened between(dataPath("enumerated.mlpackage"), {{"tokens_dim1=9"}, {}});
        const Findings found = between.document->findingsAt(between.binding, {});
        QCOMPARE(std::ranges::count(found, RuleName(RuleId::BrokenGuard), &Finding::rule), 1);
    }

    void aZippedPackageOpens() {
        NamedFiles files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(dataPath("state.mlpackage"))) {
            if (entry.is_regular_file())
                files.emplace_back(entry.path().lexically_relative(dataPath("")).string(), contentsOf(entry.path()));
        }
        QCOMPARE(Opened(save(zipOf(files), "state.zip")).json(), Opened(dataPath("state.mlpackage")).json());
    }

    void aPipelineIsOneGraphWithAModuleForEachModel() {
        const Bytes flatten = layer("x", "flat", 301, "");
        const Bytes first = specification(array("x", {3, 4, 5}), array("flat", {60}), 500, flatten);
        const Bytes second = specification(array("flat", {60}), array("y", {2}), 302, "trees");
        const Opened opened(
            save(specification(array("x", {3, 4, 5}), array("y", {2}), 202, field(1, first) + field(1, second)),
                 "pipeline.mlmodel"));
        QCOMPARE(opened.type("flat"), "f32 [60]");
        QCOMPARE(opened.model().scopePath(firstNode(opened, "treeEnsembleRegressor").scope), "treeEnsembleRegressor.1");
        VERIFY_CONTAINS(parametersLine(opened.document->cost()).c_str(), "unknown");
    }

    void aBlobThatBothBranchesWriteIsAResult() {
        const Bytes branches = field(1, layer("x", "y", 920, field(1, 2))) + field(2, layer("x", "y", 600, ""));
        const Bytes network = layer("x", "", 605, branches) + field(5, 1);
        const Opened opened(save(specification(array("x", {1}), array("y", {}), 500, network), "branch.mlmodel"));
        QCOMPARE(opened.model().mainGraph().outputs, firstNode(opened, "branch").outputs);
        const Dim& size = opened.inference().types[opened.model().mainGraph().outputs[0]].shape.value().at(0);
        QCOMPARE(opened.inference().symbols[asSymbol(size.size)].range.max, 2);
    }

    void graphJsonKeepsIt() {
        for (const char* name : {"encoder.mlmodel", "rank5.mlmodel", "state.mlpackage", "enumerated.mlpackage"}) {
            const Opened opened(dataPath(name));
            QCOMPARE(jsonAfterReopening(opened), opened.json());
        }
    }
};

const bool kCoremlTestAdded = addSuite<CoremlTest>("coreml");

} // namespace shapescope::test

#include "coreml_test.moc"
