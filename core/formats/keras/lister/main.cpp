#include <hdf5.h>
#include <hdf5_hl.h>
#include <QFile>
#include <iostream>
#include <nlohmann/json.hpp>

// Usage: shapescope-hdf5 FILE OFFSET LENGTH, or with no arguments and the file on standard input.
// Prints the texts of the root group and the datasets of an HDF5 file as JSON, or else a cause with status 2.
//
// HDF5 trusts its files: a damaged one can crash it or keep it busy for ever. So it runs in this process of its own. It
// is handed bytes and no path, loads no plugin, follows only hard links and reads no dataset, so a file reaches nothing
// else.

namespace {

using Json = nlohmann::json;

/// An identifier of the library, of any kind.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    hid_t operator*() const { return id_; }

private:
    hid_t id_;
};

/// Null unless it is one string.
Json textOfAttribute(hid_t file, const char* name) {
    const Handle attribute(H5Aopen(file, name, H5P_DEFAULT));
    const Handle type(H5Aget_type(*attribute));
    const Handle space(H5Aget_space(*attribute));
    if (H5Tget_class(*type) != H5T_STRING || H5Sget_simple_extent_npoints(*space) != 1) return nullptr;
    if (H5Tis_variable_str(*type) > 0) {
        char* held = nullptr;
        const bool isRead = H5Aread(*attribute, *type, static_cast<void*>(&held)) >= 0 && held != nullptr;
        Json text = isRead ? Json(held) : Json();
        H5free_memory(held);
        return text;
    }
    if (H5Tget_size(*type) > H5Aget_storage_size(*attribute)) return nullptr;
    std::string text(H5Tget_size(*type), '\0');
    return H5Aread(*attribute, *type, text.data()) < 0 ? Json() : Json(text.substr(0, text.find('\0')));
}

std::string dtypeName(hid_t type) {
    const std::string bits = std::to_string(8 * H5Tget_size(type));
    switch (H5Tget_class(type)) {
        case H5T_FLOAT:
            return "float" + bits;
        case H5T_INTEGER:
            return (H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int") + bits;
        case H5T_ENUM:
            return bits == "8" ? "bool" : "";
        case H5T_OPAQUE:
            return bits == "16" ? "bfloat16" : ""; // which h5py has no type for
        case H5T_STRING:
            return "string";
        default:
            return "";
    }
}

herr_t addDataset(hid_t root, const char* path, const H5L_info_t* link, void* list) {
    if (link->type != H5L_TYPE_HARD) return 0;
    const Handle object(H5Oopen(root, path, H5P_DEFAULT));
    if (H5Iget_type(*object) != H5I_DATASET) return *object < 0 ? -1 : 0;
    const Handle settings(H5Dget_create_plist(*object));
    if (H5Pget_layout(*settings) == H5D_VIRTUAL) return 0;
    const Handle type(H5Dget_type(*object));
    const Handle space(H5Dget_space(*object));
    const int rank = H5Sget_simple_extent_ndims(*space);
    if (rank < 0) return -1;
    std::vector<hsize_t> sizes(static_cast<std::size_t>(rank));
    H5Sget_simple_extent_dims(*space, sizes.data(), nullptr);
    Json dataset{{"path", path}, {"dtype", dtypeName(*type)}, {"shape", sizes}};
    const haddr_t offset = H5Dget_offset(*object);
    if (offset != HADDR_UNDEF && H5Tget_order(*type) != H5T_ORDER_BE) dataset["offset"] = offset;
    static_cast<Json*>(list)->push_back(std::move(dataset));
    return 0;
}

int fail(const char* cause) {
    std::cout << cause;
    return 2;
}

int list(void* image, std::size_t length) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    const hid_t file = H5LTopen_file_image(image, length, H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
    if (file < 0) return fail("it is cut short, or its start is damaged");
    Json listing{{"datasets", Json::array()}};
    for (const char* name : {"model_config", "keras_version", "backend"}) listing[name] = textOfAttribute(file, name);
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, addDataset, &listing["datasets"]) < 0)
        return fail("one of its groups is damaged");
    std::cout << listing.dump(-1, ' ', false, Json::error_handler_t::replace);
    return 0;
}

} // namespace

int main(int count, char** values) { // NOLINT(bugprone-exception-escape): the caller reports any end but these
    H5dont_atexit();
    if (count != 4) {
        QFile input;
        QByteArray bytes = input.open(stdin, QIODevice::ReadOnly) ? input.readAll() : QByteArray();
        return list(bytes.data(), static_cast<std::size_t>(bytes.size()));
    }
    QFile file(QFile::decodeName(values[1]));
    const qint64 length = QByteArray(values[3]).toLongLong();
    void* image = file.open(QIODevice::ReadOnly) ? file.map(QByteArray(values[2]).toLongLong(), length) : nullptr;
    return image ? list(image, static_cast<std::size_t>(length)) : fail("it cannot be read");
}
