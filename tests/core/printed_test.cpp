#include "core/findings/findings.h"
#include "core/weights/element_reader.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class PrintedTest : public QObject {
    Q_OBJECT

    static std::filesystem::path data(const std::string& name) { return sourcePath("tests/data") / name; }

private Q_SLOTS:
    void aProgramHasItsWeightsRangesAndSources() {
        const Opened opened(data("printed_program.txt"));
        QCOMPARE(opened.model().format, "fx-text");
        QCOMPARE(opened.type("conv2d"), "f32 [s77, 4, 2*s44 - 2, 6]");
        QCOMPARE(opened.model().values[opened.value("p_conv_weight")].label(), "conv.weight");
        QCOMPARE(opened.model().mainGraph().inputs.size(), 1U);
        QCOMPARE(opened.inference().symbols[opened.inference().findSymbol("s77")].range.max, 64);
        VERIFY_CONTAINS(sourceLineOf(opened.model(), opened.node("relu")).c_str(), "model.py:6: y=torch.relu(");
        QCOMPARE(opened.notices(), "");
    }

    void aColouredModuleTakesItsWeightsFromAttributes() {
        const Opened opened(data("printed_module.txt"));
        QCOMPARE(opened.type("add_1"), "f32 [s77, 2]");
        QCOMPARE(opened.document->cost().parameters(),
                 Opened(data("printed_program.txt")).document->cost().parameters());
        QCOMPARE(opened.notices(), "");
    }

    void nestedClassesAreBodies() {
        const Opened opened(data("printed_control.txt"));
        QCOMPARE(opened.model().graphs.size(), 4U);
        QCOMPARE(opened.model().nodes[opened.node("getitem_3")].bodies().size(), 2U);
        QCOMPARE(opened.type("getitem_3"), "f32 [3, 4]");
    }

    void aLogHasEachOfItsGraphs() {
        QString log = contentsOf(data("printed_log.txt")).c_str();
        log.insert(log.indexOf('\n', log.indexOf("l_x_ = L_x_")), "\nepoch 1: loss 0.3");
        const Opened opened(
            save(QString("a line of the program\n").repeated(400).append(log).replace("\n", "\r\n").toStdString(),
                 "run.log"));
        QCOMPARE(opened.model().graphs.size(), 2U);
        QCOMPARE(opened.model().mainGraph().nodes.size(), 2U);
        QCOMPARE(opened.type("reshape"), "f32 [s17*s94, 6]");
        QCOMPARE(opened.notices(), "");
    }

    void aListingIsInferredOnceItsInputHasAType() {
        const char* listing =
            "graph():\n"
            "    %x : [num_users=1] = placeholder[target=x]\n"
            "    %pad : [num_users=1] = call_function[target=torch.nn.functional.pad](args = (%x, (1, 1)), kwargs = "
            "{mode: reflect})\n"
            "    %part : [num_users=1] = call_function[target=operator.getitem](args = (%pad, (slice(None, None, "
            "None), slice(None, 4, None))), kwargs = {})\n"
            "    %sum_1 : [num_users=1] = call_method[target=sum](args = (%part,), kwargs = {dim: 0})\n"
            "    return sum_1";
        const Opened opened(save(listing, "listing.txt"), {{}, {"x=[n,5]:float32"}});
        QCOMPARE(opened.type("pad") + opened.type("sum_1"), "f32 [n, 7]f32 [4]");
        QCOMPARE(Opened(data("printed_listing.txt")).model().nodes.size(), 20U);
    }

    void whatIsMissingIsSaid() {
        const std::string program = contentsOf(data("printed_program.txt"));
        VERIFY_CONTAINS(
            Opened(save(program.substr(0, program.find("            linear:")), "cut.txt")).notices().c_str(),
            "may be cut short");
        VERIFY_CONTAINS(errorOf([] { Opened(save("some notes\non a model\n", "notes.txt")); }), "not a model");
    }

    void arraysOpenAlone() {
        const Opened arrays(data("arrays.npz"));
        QCOMPARE(arrays.type("rows") + arrays.type("flag"), "f16 [2, 3]bool []");
        for (const char* name : {"rows", "columns"})
            QCOMPARE(ElementReader(arrays.model().values[arrays.value(name)].constant).numbers(0, 6),
                     (std::vector<double>{0, 1, 2, 3, 4, 5}));
        QCOMPARE(Opened(data("array.npy")).type("array"), "f64 [2]");
    }
};

const bool kPrinted = addSuite<PrintedTest>("printed");

} // namespace shapescope::test

#include "printed_test.moc"
