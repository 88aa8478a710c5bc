#include "core/infer/dialect.h"

#include <QRegularExpression>

#include "core/base/text.h"
#include "core/formats/catalogue.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// The rows and the descriptors are partly text, which no compiler checks.
class DialectTest : public QObject {
    Q_OBJECT

    static bool matches(std::string_view text, const char* pattern) {
        const QRegularExpression whole(QRegularExpression::anchoredPattern(QLatin1String(pattern)));
        return whole.match(QString::fromUtf8(text.data(), std::ssize(text))).hasMatch();
    }

    static std::string_view nameIn(std::string_view word) { return word.substr(0, word.find_first_of("*:")); }

    static bool repeatsAName(std::string_view list) {
        std::set<std::string_view> seen;
        return std::ranges::any_of(words(list),
                                   [&](std::string_view word) { return !seen.insert(nameIn(word)).second; });
    }

    static QString faultInInputs(const Operator& op) {
        const char* word = op.rule.onCall ? R"(\w+(\*|:[vifbslndg]+)?)" : R"(\w+\*?)";
        for (const std::string_view signature : split(op.inputs, '|')) {
            if (!op.rule.onCall && signature != op.inputs) return "only a call has several signatures";
            if (repeatsAName(signature)) return "an input is named twice";
            for (const std::string_view each : words(signature)) {
                if (!matches(each, word)) return "an input is malformed";
                if (each.ends_with('*') && !signature.ends_with(each)) return "an input follows the remaining ones";
            }
        }
        return {};
    }

    static QString faultInOutputs(const Operator& op) {
        if (repeatsAName(op.outputs)) return "an output is named twice";
        for (const std::string_view each : words(op.outputs)) {
            if (!matches(each, R"(\w+\*?(:(\w+|\?|@\w+(=\w+)?))?)")) return "an output is malformed";
            if (each.find('*') != std::string_view::npos && !op.outputs.ends_with(each)) {
                return "an output follows the remaining ones";
            }
            const std::size_t colon = each.find(each.find('@') == std::string_view::npos ? ':' : '=');
            if (colon == std::string_view::npos || each.ends_with('?')) continue;
            const std::string_view dtype = each.substr(colon + 1);
            const MaybeInt position = parseInt(dtype);
            if (!position && findDType(dtype) == DType::Unknown) return "an output's dtype is not known";
            const bool hasInput = position < std::ssize(words(op.inputs)) || op.inputs.ends_with('*');
            if (position && (op.rule.onCall || !hasInput)) return "an output's dtype is that of no input";
        }
        return {};
    }

    static bool areDefaults(std::string_view list) { return matches(list, R"((\w+=\S+( |$))*)"); }

    static QString faultIn(const Operator& op) {
        if (!matches(op.name, R"([\w.]+( [\w.]+)*)")) return "a name is malformed";
        if (!areDefaults(op.defaults)) return "a default is malformed";
        if (!op.summary.ends_with('.')) return "its summary is no sentence";
        return faultInInputs(op) + faultInOutputs(op);
    }

    static void onNode(RuleContext& /*node*/) {}
    static void onCall(Call& /*call*/) {}

private Q_SLOTS:
    void aMalformedRowIsNoticed() {
        const auto fault = [](std::string_view inputs, std::string_view outputs, Rule rule) {
            return faultIn({.name = "Op",
                            .inputs = inputs,
                            .outputs = outputs,
                            .family = Family::Other,
                            .rule = rule,
                            .summary = "Does it."});
        };
        QCOMPARE(fault("a b rest*", "y:1 z:int64 more*:?", onNode), "");
        QCOMPARE(fault("self dim:i|self other:v", "out", onCall), "");
        QCOMPARE(fault("a|b", "y", onNode), "only a call has several signatures");
        QCOMPARE(fault("a a", "y", onNode), "an input is named twice");
        QCOMPARE(fault("self dim:x", "y", onCall), "an input is malformed");
        QCOMPARE(fault("a* b", "y", onNode), "an input follows the remaining ones");
        QCOMPARE(fault("a", "y:int65", onNode), "an output's dtype is not known");
        QCOMPARE(fault("a", "y:@T z:@out_type=int65", onNode), "an output's dtype is not known");
        QCOMPARE(fault("a b", "y:2", onNode), "an output's dtype is that of no input");
    }

    void everyRowIsWellFormed() {
        QStringList faults;
        for (const Dialect* dialect : allDialects()) {
            QVERIFY(areDefaults(dialect->defaults));
            std::set<std::tuple<std::string_view, std::string_view, Int>> seen;
            for (const OperatorTable& table : dialect->tables) {
                for (const Operator& op : table.rows()) {
                    QString fault = faultIn(op);
                    if (op.rule.onCall && !dialect->takesCalls) fault = "its dialect has no calls";
                    for (const std::string_view name : words(op.name)) {
                        if (!seen.emplace(table.domain, name, op.since).second) fault = "another row has its name";
                    }
                    if (!fault.isEmpty()) faults += QString::fromStdString(std::string(op.name)) + ": " + fault;
                }
            }
        }
        QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
    }

    void everyFlavourHasItsDialectAndAnIdOfItsOwn() {
        std::set<std::string_view> ids;
        for (const Format& format : allFormats()) {
            QVERIFY(((format.recognise || format.probe) && format.read) || (format.folder.owns && format.folder.read));
            for (const Flavour& flavour : format.flavours) {
                QVERIFY(ids.insert(flavour.id).second);
                QCOMPARE(std::string(dialectOf(flavour.id).name), std::string(flavour.dialect));
            }
        }
    }

    void aDefaultBelongsToItsOperator() {
        const auto isHidden = [](const char* op, const Attribute& attribute) {
            return isUnremarkable(dialectOf("onnx"), findOperator("onnx", {.op = op}), attribute);
        };
        QVERIFY(isHidden("Elu", {"alpha", 1.0}));
        QVERIFY(!isHidden("LeakyRelu", {"alpha", 1.0}));
        QVERIFY(isHidden("Conv", {"strides", Ints{1, 1}}));
        QVERIFY(!isHidden("Conv", {"strides", Ints{1, 2}}));
        QVERIFY(isHidden("LSTM", {"layout", Int{0}}));
        QVERIFY(!isHidden("LSTM", {"layout", Int{1}}));
    }
};

const bool kDialectAdded = addSuite<DialectTest>("dialect");

} // namespace shapescope::test

#include "dialect_test.moc"
