#include "core/language/language_text.h"
#include "tests/support/language_files.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class LanguageTest : public QObject {
    Q_OBJECT

    static Opened alone(std::string_view patch) {
        std::filesystem::create_directories(scratchPath("alone"));
        return Opened(save(llamaSettings(patch).dump(), "alone/config.json"));
    }

private Q_SLOTS:
    void theCacheFollowsTheLayers_data() {
        QTest::addColumn<QString>("patch");
        QTest::addColumn<int>("elements"); // of one sequence of 100 tokens; -1 for unknown
        QTest::newRow("grouped") << "{}" << 2 * 100 * 16;
        QTest::newRow("ungrouped") << R"({"num_key_value_heads": null})" << 2 * 100 * 32;
        QTest::newRow("multi-query") << R"({"multi_query": true})" << 2 * 100 * 8;
        QTest::newRow("wide heads") << R"({"head_dim": 10})" << 2 * 100 * 40;
        QTest::newRow("a window") << R"({"sliding_window": 9})" << 2 * 8 * 16;
        QTest::newRow("an unused window") << R"({"sliding_window": 9, "use_sliding_window": false})" << 2 * 100 * 16;
        QTest::newRow("a window by layer")
            << R"({"sliding_window": 9, "layer_types": ["sliding_attention", "full_attention"]})" << 108 * 16;
        QTest::newRow("a layer's own heads") << R"({"per_layer_config": {"01": {"head_dim": 8}}})" << 100 * (16 + 32);
        QTest::newRow("latent") << R"({"kv_lora_rank": 5, "qk_rope_head_dim": 2, "qk_nope_head_dim": 4})" << 200 * 7;
        QTest::newRow("a hybrid") << R"({"layer_types": ["conv", "full_attention"]})" << 100 * 16;
        QTest::newRow("a shared cache") << R"({"num_kv_shared_layers": 1})" << 100 * 16;
        QTest::newRow("nested") << R"({"text_config": {"hidden_size": 8, "n_layer": 3, "n_head": 2}})" << 300 * 16;
        QTest::newRow("a strange layer") << R"({"layer_types": ["oracle", "full_attention"]})" << -1;
        QTest::newRow("an encoder") << R"({"architectures": ["BertModel"]})" << -1;
    }
    void theCacheFollowsTheLayers() {
        QFETCH(QString, patch);
        QFETCH(int, elements);
        const Opened opened = alone(patch.toStdString());
        QCOMPARE(opened.document->language()->cacheBytes(3, 100).value_or(-12), elements * 12);
    }

    void theCorpusAgreesWithItsRuns() {
        const std::filesystem::path cases = SHAPESCOPE_CORPUS "/llm";
        if (!std::filesystem::exists(cases)) QSKIP("the corpus is not here");
        for (const auto& entry : std::filesystem::directory_iterator(cases)) {
            const auto truth = nlohmann::json::parse(contentsOf(entry.path() / "cache.json"));
            const Opened opened(entry.path());
            const LanguageSummary& summary = *opened.document->language();
            QCOMPARE(summary.parameters(), truth["parameters"].get<Int>());
            for (const auto& run : truth["runs"])
                QCOMPARE(summary.cacheBytes(run["batch"].get<Int>(), run["context"].get<Int>()),
                         run["kv_cache_bytes"].get<Int>());
        }
    }

    void aFolderIsCheckedAgainstItsTensors() {
        const Opened right(saveLlamaFolder("right", llamaSettings()));
        const LanguageSummary& summary = *right.document->language();
        VERIFY_CONTAINS(provenanceText(summary).c_str(), "The shapes of 6 tensors agree");
        QCOMPARE(summary.parameters(), 4864);
        QCOMPARE(summary.cacheBytes(1, 16, findDType("float16")), 16 * 32 * 2);
        QCOMPARE(Opened(scratchPath("right/config.json")).model().values.size(), 16U);

        const Opened wrong(saveLlamaFolder("wrong", llamaSettings(R"({"num_key_value_heads": 4})")));
        VERIFY_CONTAINS(wrong.document->language()->doubts().at(0).c_str(), "need 16 rows");
        QVERIFY(!wrong.document->language()->cacheBytes(1, 1));
        QCOMPARE(wrong.document->language()->parameters(), 4864);
    }

    void parametersAreEstimatedOnlyForKnownArchitectures() {
        const Opened known = alone("{}");
        QVERIFY(known.document->language()->isEstimated());
        QCOMPARE(known.document->language()->parameters(), 4864);
        QVERIFY(!alone(R"({"model_type": "novel"})").document->language()->parameters());

        const Opened experts = alone(R"({"model_type": "mixtral", "num_local_experts": 4, "num_experts_per_tok": 1})");
        const LanguageSummary& summary = *experts.document->language();
        QCOMPARE(summary.parameters().value() - summary.activeParameters().value(), 2 * 3 * (3 * 24 * 16));
    }

    void aBrokenConfigurationLeavesTheTensors() {
        const std::filesystem::path folder = saveLlamaFolder("broken", llamaSettings());
        save(R"({"model_type": "llama", )", "broken/config.json");
        const Opened opened(folder);
        QVERIFY(!opened.document->language());
        QCOMPARE(opened.model().values.size(), 16U);
        VERIFY_CONTAINS(opened.notices().c_str(), "config.json is left out");
        VERIFY_CONTAINS(errorOf([] { alone(R"({"vocab_size": null})"); }), "not of a language model");
    }

    void anAdapterNamesItsBase() {
        std::filesystem::create_directories(scratchPath("lora"));
        save(zeroTensors({{"base_model.model.layers.0.q_proj.lora_A.weight", {2, 16}}}),
             "lora/adapter_model.safetensors");
        save(R"({"peft_type": "LORA", "r": 2, "target_modules": ["q_proj"], "base_model_name_or_path": "tiny"})",
             "lora/adapter_config.json");
        QCOMPARE(Opened(scratchPath("lora")).model().language->adapter, "LORA of rank 2 on q_proj, for tiny");
    }
};

const bool kLanguage = addSuite<LanguageTest>("language");

} // namespace shapescope::test

#include "language_test.moc"
