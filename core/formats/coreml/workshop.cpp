#include "core/formats/coreml/workshop.h"

#include "core/model/decode.h"

namespace shapescope::coreml {

void Workshop::placeInFile(StoredTensor& tensor, std::string_view bytes) const {
    if (bytes.empty()) return;
    const DataPlace place{
        .file = file.path(), .offset = bytes.data() - file.bytes().data(), .length = std::ssize(bytes)};
    tensor.place = std::make_shared<const DataPlace>(place);
    setElements(tensor, bytes);
}

ValueId Names::find(std::string_view name) const {
    if (const auto found = own.find(name); found != own.end()) return found->second;
    return outer ? outer->find(name) : ValueId();
}

ValueId Names::use(Workshop& shop, std::string_view name) {
    const ValueId found = find(name);
    return found ? found : define(shop, name);
}

ValueId Names::define(Workshop& shop, std::string_view name) {
    return own[std::string(name)] = shop.newValue(graph, name);
}

ValueId Names::defineInput(Workshop& shop, std::string_view name, DeclaredType type) {
    if (outer && outer->graph == graph) return outer->defineInput(shop, name, std::move(type));
    const ValueId id = define(shop, name);
    shop.value(id).declared = std::move(type);
    shop.builder.addInput(id);
    return id;
}

} // namespace shapescope::coreml
