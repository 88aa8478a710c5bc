#include "core/compare/report.h"
#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class OpenvinoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void bodiesAreTiedByTheirPortMaps() {
        const Opened opened(dataPath("if_loop"), {{}, {"x=3x13x15"}});
        QCOMPARE(sizesOfOutputs(opened), "[3, 9][3, 13, 9][13, 45]");
        QCOMPARE(opened.notices(), "");
        QCOMPARE(jsonAfterReopening(opened), opened.json());
    }

    void aRangeIsABoundedSymbol() {
        const Opened opened(dataPath("cnn_bounded/cnn_bounded.bin"));
        const Symbol& height = opened.inference().symbols[opened.inference().findSymbol("image_dim1")];
        QCOMPARE(std::pair(height.range.min, height.range.max), (std::pair<Int, Int>(32, 512)));
    }

    void compressedWeightsAreNoIsland() {
        const Opened opened(dataPath("cnn_bounded"));
        QCOMPARE(std::ranges::count(opened.document->findings(), RuleName(RuleId::Float32Island), &Finding::rule), 0);
        QCOMPARE(opened.document->cost().parameters(), 1637);
    }

    void withoutItsWeightsThePortsStand() {
        const Opened opened(save(contentsOf(dataPath("cnn_bounded/cnn_bounded.xml")), "alone/net.xml"));
        VERIFY_CONTAINS(opened.notices().c_str(), "net.bin is missing");
        QCOMPARE(opened.type("213:2"), "f32 [?, 5]");
    }

    void aStateThatStartsEmptyIsThePast() {
        const std::string ports = R"(<output><port id="1" precision="FP32"/></output>)";
        const Opened opened(save(R"(<net version="11"><layers>
            <layer id="0" name="x" type="Parameter"><data shape="2,0,4" element_type="f32"/>)" +
                                     ports + R"(</layer>
            <layer id="1" name="keys" type="ReadValue"><data variable_id="past_key_values.0.key"/>
            <input><port id="0"/></input>)" +
                                     ports + R"(</layer></layers>
            <edges><edge from-layer="0" from-port="1" to-layer="1" to-port="0"/></edges></net>)",
                                 "state.xml"));
        QCOMPARE(opened.type("1:1"), "f32 [2, past, 4]");
    }

    void noEntityIsFollowed() {
        save("outside", "secret.txt");
        const Opened opened(save(R"(<!DOCTYPE net [<!ENTITY e SYSTEM "secret.txt">]><net version="11"><layers>
            <layer id="0" name="&e;" type="Parameter"><output><port id="0"/></output></layer></layers></net>)",
                                 "entity.xml"));
        QCOMPARE(firstNode(opened, "Parameter").name, "&e;");
    }

    void anOldVersionIsNamed() {
        VERIFY_CONTAINS(errorOf([] { Opened(save("<net version=\"7\"/>", "old.xml")); }), "version 7");
    }

    void itMatchesTheModelThatItCameFrom() {
        const Opened source(dataPath("cnn_frozen.pb"));
        const Opened converted(dataPath("cnn_bounded"));
        const Comparison found = compare({source.document.get(), converted.document.get()});
        const Conversion conversion = found.conversion.value_or(Conversion());
        QCOMPARE(conversion.pairs.size(), 6U);
        // The model is one chain of layers, and the converter keeps their order.
        for (const auto& [a, b] : conversion.pairs) QCOMPARE(a, b);
        VERIFY_CONTAINS(verdictOf(found).c_str(), "6 of A's 6 weighted layers are matched");
    }
};

const bool kOpenvinoTestAdded = addSuite<OpenvinoTest>("openvino");

} // namespace shapescope::test

#include "openvino_test.moc"
