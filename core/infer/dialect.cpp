#include "core/infer/dialect.h"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <unordered_map>

#include "core/base/text.h"
#include "core/formats/catalogue.h"

namespace shapescope {
namespace {

/// A dialect, with its rows by name from the first time that one is asked for.
class IndexedDialect {
public:
    explicit IndexedDialect(Dialect dialect) : dialect_(std::move(dialect)) {}

    const Dialect& dialect() const { return dialect_; }

    const Operator* rowNamed(std::string_view name, const Node& node) const {
        std::call_once(indexed_, [this] { buildIndex(); });
        const Operator* best = nullptr;
        for (auto [at, end] = rows_.equal_range(name); at != end; ++at) {
            const auto [domain, op] = at->second;
            const bool isTooNew = node.version > 0 && op->since > node.version;
            if (domain != *node.domain || isTooNew) continue;
            if (!best || op->since > best->since) best = op;
        }
        return best;
    }

private:
    struct Row {
        std::string_view domain;
        const Operator* op;
    };

    void buildIndex() const {
        for (const OperatorTable& table : dialect_.tables) {
            for (const Operator& op : table.rows()) {
                for (const std::string_view name : words(op.name)) rows_.emplace(name, Row{table.domain, &op});
            }
        }
    }

    Dialect dialect_;
    mutable std::once_flag indexed_;
    mutable std::unordered_multimap<std::string_view, Row> rows_;
};

struct DialectRegistry {
    DialectRegistry() {
        for (Dialect& dialect : collectedDialects())
            all.push_back(std::make_unique<IndexedDialect>(std::move(dialect)));
        for (const Format& format : allFormats()) {
            for (const Flavour& flavour : format.flavours) add(flavour);
        }
    }

    void add(const Flavour& flavour) {
        for (const auto& each : all) {
            if (each->dialect().name == flavour.dialect) byFormat.emplace_back(flavour.id, each.get());
        }
    }

    const IndexedDialect& of(std::string_view format) const {
        for (const auto& [id, dialect] : byFormat) {
            if (id == format) return *dialect;
        }
        return none;
    }

    std::vector<std::unique_ptr<IndexedDialect>> all;
    std::vector<std::pair<std::string_view, const IndexedDialect*>> byFormat;
    IndexedDialect none{Dialect()};
};

const DialectRegistry& dialectRegistry() {
    static const DialectRegistry kRegistry;
    return kRegistry;
}

bool equalsDefault(const Attribute::Data& data, std::string_view usual) {
    if (const auto* text = std::get_if<std::string>(&data)) return *text == usual;
    if (const auto* real = std::get_if<double>(&data)) {
        double usualReal = 0;
        const char* end = usual.data() + usual.size();
        if (usual.empty() || std::from_chars(usual.data(), end, usualReal).ptr != end) return false;
        // A file may hold it in single precision.
        return *real == usualReal || *real == static_cast<float>(usualReal);
    }
    const MaybeInt usualNumber = parseInt(usual);
    if (!usualNumber) return false;
    if (const auto* number = std::get_if<Int>(&data)) return *number == *usualNumber;
    const auto* numbers = std::get_if<std::vector<Int>>(&data);
    return numbers && std::ranges::count(*numbers, *usualNumber) == std::ssize(*numbers);
}

bool hasDefault(std::string_view defaults, const Attribute& attribute) {
    if (defaults.find(attribute.name) == std::string_view::npos) return false;
    return std::ranges::any_of(words(defaults), [&](std::string_view word) {
        const std::size_t sign = word.find('=');
        return word.substr(0, sign) == attribute.name && equalsDefault(attribute.data, word.substr(sign + 1));
    });
}

bool isListedDefault(const Dialect& dialect, const Operator* op, const Attribute& attribute) {
    return hasDefault(dialect.defaults, attribute) || (op && hasDefault(op->defaults, attribute));
}

/// None, False or no text.
bool isUnset(const Attribute::Data& data) {
    if (const auto* text = std::get_if<std::string>(&data)) return text->empty();
    const auto* argument = std::get_if<ArgumentPtr>(&data);
    return argument && (**argument == Argument() || **argument == Argument::ofBool(false));
}

} // namespace

std::vector<const Dialect*> allDialects() {
    std::vector<const Dialect*> dialects;
    for (const auto& each : dialectRegistry().all) dialects.push_back(&each->dialect());
    return dialects;
}

const Dialect& dialectOf(std::string_view format) {
    return dialectRegistry().of(format).dialect();
}

const Operator* findOperator(std::string_view format, const Node& node) {
    const IndexedDialect& index = dialectRegistry().of(format);
    if (!index.dialect().tableNames) return index.rowNamed(node.op, node);
    for (const std::string& name : index.dialect().tableNames(node)) {
        if (const Operator* op = index.rowNamed(name, node)) return op;
    }
    return nullptr;
}

std::string_view shortName(std::string_view format, const Node& node) {
    const Dialect& dialect = dialectOf(format);
    return dialect.shortName ? dialect.shortName(node) : std::string_view(node.op);
}

bool worksInPlace(std::string_view format, const Node& node) {
    const Dialect& dialect = dialectOf(format);
    return dialect.worksInPlace && dialect.worksInPlace(node);
}

std::string referenceUrl(std::string_view format, const Node& node) {
    const Dialect& dialect = dialectOf(format);
    // Only operators from the tables get a link, so no text of the file's own ends up in an address.
    if (!dialect.referenceUrl || node.function || !findOperator(format, node)) return {};
    return dialect.referenceUrl(node);
}

bool isDefault(const Dialect& dialect, const Operator* op, const Node& node, const Attribute& attribute) {
    if (isListedDefault(dialect, op, attribute)) return true;
    return dialect.furtherDefaults && hasDefault(dialect.furtherDefaults(node), attribute);
}

bool isUnremarkable(const Dialect& dialect, const Operator* op, const Attribute& attribute) {
    if (isUnset(attribute.data) || attribute.name == kOutputSlots) return true;
    if (hasWord(dialect.quiet, attribute.name) || (op && hasWord(op->quiet, attribute.name))) return true;
    return isListedDefault(dialect, op, attribute);
}

} // namespace shapescope
