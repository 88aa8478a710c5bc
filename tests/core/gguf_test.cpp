#include "core/analysis/weight_tree.h"
#include "core/formats/formats.h"
#include "core/weights/element_reader.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class GgufTest : public QObject {
    Q_OBJECT

    static Bytes number(std::uint64_t value, std::size_t width = 8) {
        Bytes bytes;
        for (; bytes.size() < width; value >>= 8U) bytes += static_cast<char>(value & 0xffU);
        return bytes;
    }
    static Bytes text(const std::string& words) { return number(words.size()) + words; }
    static Bytes key(const std::string& name, std::uint64_t value) {
        return text(name) + number(2, 4) + number(value, 2);
    }

    /// One tensor of `rows` × 32 elements.
    static Bytes file(const std::string& name, std::uint64_t rows, std::uint64_t type, const std::vector<Bytes>& keys,
                      const Bytes& data) {
        Bytes head = "GGUF" + number(3, 4) + number(1) + number(keys.size());
        for (const Bytes& each : keys) head += each;
        head += text(name) + number(2, 4) + number(32) + number(rows) + number(type, 4) + number(0);
        return head + Bytes((32 - head.size() % 32) % 32, '\0') + data;
    }

private Q_SLOTS:
    void blocksGiveWhatTheReferenceImplementationGives() {
        const Opened opened(sourcePath("tests/data/blocks.gguf"));
        int compared = 0;
        for (const Value& plain : opened.model().values) {
            if (!plain.name.starts_with("plain.")) continue;
            ElementReader packed(opened.model().values[opened.value(plain.name.substr(6))].constant);
            const std::vector<double> expected = ElementReader(plain.constant).numbers(5, packed.count() - 5);
            const auto isNear = [](double a, double b) { return std::abs(a - b) <= 1e-5 * std::max(std::abs(a), 1.0); };
            QVERIFY2(std::ranges::equal(packed.numbers(5, packed.count() - 5), expected, isNear), plain.name.c_str());
            ++compared;
        }
        QCOMPARE(compared, 12);
        VERIFY_CONTAINS(errorOf([&] { ElementReader(opened.model().values[opened.value("iq2_xs")].constant); }),
                        "cannot be decoded");
        QCOMPARE(std::string(lookUp(weightsByDType(opened.model(), opened.inference()), "q4_k")),
                 "1 tensor, 144 bytes, 4.5 bits each");
    }

    void mxfp4IsAPowerOfTwoTimesASmallFloat() {
        const Opened opened(save(file("w", 1, 39, {}, number(128, 1) + number(0xf3, 1) + Bytes(15, '\0')), "mx.gguf"));
        const std::vector<double> numbers =
            ElementReader(opened.model().values[opened.value("w")].constant).numbers(0, 32);
        QCOMPARE((std::vector{numbers[0], numbers[1], numbers[16]}), (std::vector{3.0, 0.0, -12.0}));
    }

    void aLongArrayIsAList() {
        const Opened opened(sourcePath("tests/data/blocks.gguf"));
        VERIFY_CONTAINS(std::string(lookUp(opened.model().metadata, "tokenizer.ggml.tokens")).c_str(),
                        "\"tok15\", … 40 in all]");
        QCOMPARE(opened.model().lists.at(0).count, 40U);
        QCOMPARE(opened.model().lists[0].item(39), "<b>é");
    }

    void shardsAreOneModelAndAMissingOneIsNamed() {
        const auto shard = [](const char* name, std::uint64_t position) {
            return file(name, 2, 8, {key("split.no", position), key("split.count", 3)}, Bytes(68, '\0'));
        };
        const auto first = save(shard("a", 0), "split/m-00001-of-00003.gguf");
        const Opened opened(save(shard("c", 2), "split/m-00003-of-00003.gguf"));
        QCOMPARE(modelsAt(first.parent_path()), std::vector{first});
        QCOMPARE(opened.type("a") + opened.type("c"), "q8_0 [2, 32]q8_0 [2, 32]");
        QCOMPARE(opened.document->cost().weightBytes(), 136);
        VERIFY_CONTAINS(opened.notices().c_str(), "m-00002-of-00003.gguf");
    }

    void damageIsNamed() {
        const Bytes whole = file("w", 1U << 30U, 0, {key("k", 1)}, "four");
        VERIFY_CONTAINS(Opened(save(whole, "cut.gguf")).notices().c_str(), "cut short at byte 100");
        VERIFY_CONTAINS(errorOf([&] { Opened(save(whole.substr(0, 50), "cut.gguf")); }), "at byte 48");
        VERIFY_CONTAINS(errorOf([] { Opened(save("GGUF" + number(3U << 24U, 4) + Bytes(16, '\0'), "big.gguf")); }),
                        "big-endian");
        QCOMPARE(Opened(save(file("w", 1, 200, {}, ""), "new.gguf")).type("w"), "ggml_type_200 [1, 32]");
    }
};

const bool kGgufAdded = addSuite<GgufTest>("gguf");

} // namespace shapescope::test

#include "gguf_test.moc"
