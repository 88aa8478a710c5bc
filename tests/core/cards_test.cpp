#include "core/layout/cards.h"

#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// The rows that a node's card has.
class CardsTest : public QObject {
    Q_OBJECT

    /// Of all nodes whose operator has `op` in its name.
    static std::string rowsOf(const Opened& opened, std::string_view op) {
        const Outline outline = makeOutline(opened.model(), opened.inference(), Model::kMainGraph, {});
        const CardWriter writer(opened.model(), opened.inference(), outline, {}, opened.inference().names);
        std::string rows;
        for (const UnitId id : outline.folded.units.ids()) {
            const NodeId shown = outline.folded.units[id].node;
            if (!shown || opened.model().nodes[shown].op.find(op) == std::string::npos) continue;
            for (const Card::Row& row : writer.card({.unit = id}, &opened.binding).rows)
                rows += row.name + " " + plainText(row.text) + "\n";
        }
        return rows;
    }

private Q_SLOTS:
    void aFlagThatIsOffShowsWhereItsPartnerHasItOn() {
        const Opened opened(sourcePath("tests/data/packed_mix_up.pt"));
        VERIFY_CONTAINS(rowsOf(opened, "pad_packed").c_str(), "batch_first False");
    }

    void aDefaultShowsWhereItsPartnerHasAnotherValue() {
        const auto unpooling = [](const Ints& strides, const Bytes& own) {
            const Bytes kernel = attribute("kernel_shape", Ints{2, 2});
            const Bytes pool = node("MaxPool", {"x"}, {"most", "where"}, kernel + attribute("strides", strides));
            const Bytes unpool = node("MaxUnpool", {"most", "where"}, {"y"}, kernel + own);
            return QString::fromStdString(
                rowsOf(openGraph(input("x", "1,1,8,8") + pool + unpool + output("y")), "MaxUnpool"));
        };
        VERIFY_CONTAINS(unpooling({2, 2}, attribute("strides", Ints{1, 1})), "strides [1, 1]");
        VERIFY_CONTAINS(unpooling({2, 2}, {}), "strides 1");
        QVERIFY(!unpooling({1, 1}, attribute("strides", Ints{1, 1})).contains("strides"));
        QVERIFY(!unpooling({1, 1}, {}).contains("strides"));
    }

    void aFullCardKeepsWhatDiffersFromItsPartner() {
        Bytes many = attribute("zone", Int{1});
        for (const char letter : std::string("abcdefghijkl")) many += attribute(std::string(1, letter), Int{5});
        const Opened opened =
            openGraph(input("x", "4") + node("my:Pack", {"x"}, {"data", "side"}, attribute("zone", Int{0})) +
                      node("my:Unpack", {"data", "side"}, {"y"}, many) + output("y"));
        VERIFY_CONTAINS(rowsOf(opened, "Unpack").c_str(), "zone 1\n… 4 more");
    }

    void theLargestIntegerIsTheEndAlsoAsAnInput() {
        const Opened opened = openGraph(input("x", "n") + ints("from", {1}) + ints("to", {kMaxInt}) +
                                        node("Slice", {"x", "from", "to"}, {"y"}) + output("y"));
        VERIFY_CONTAINS(rowsOf(opened, "Slice").c_str(), "ends [end]");
    }

    void theLargestIntegerIsTheEnd() {
        const Bytes bounds = attribute("starts", Ints{1}) + attribute("ends", Ints{kMaxInt});
        const Opened opened = openGraph(input("x", "n") + node("Slice", {"x"}, {"y"}, bounds) + output("y"), 9);
        VERIFY_CONTAINS(rowsOf(opened, "Slice").c_str(), "ends [end]");
    }

    void aComputedSizeIsNotShownAsItsSlot() {
        const std::string rows = rowsOf(Opened(sourcePath("tests/data/transformer_bounded.pte")), "et_view");
        VERIFY_CONTAINS(rows.c_str(), "size [sym_size_0, sym_size_1, 48]");
    }
};

const bool kCardsAdded = addSuite<CardsTest>("cards");

} // namespace shapescope::test

#include "cards_test.moc"
