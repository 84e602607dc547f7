#include "render/picture.h"

#include "core/text.h"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <jpeglib.h>
#include <png.h>

namespace spall::render {
namespace {

constexpr std::uint32_t longest_picture_side = 16384;

std::vector<std::uint8_t> without_alpha(const Picture& picture) {
    std::vector<std::uint8_t> colours(picture.texels.size() / 4 * 3);
    for (std::size_t i = 0; i < colours.size() / 3; ++i) std::copy_n(&picture.texels[i * 4], 3, &colours[i * 3]);
    return colours;
}

Error too_large() { return {concat("the image is more than ", longest_picture_side, " texels across")}; }

Result<Picture> decode_png(std::span<const std::uint8_t> bytes) {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) return Error{image.message};
    if (std::max(image.width, image.height) > longest_picture_side) {
        png_image_free(&image);
        return too_large();
    }
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    Picture picture = Picture::blank(image.width, image.height);
    if (png_image_finish_read(&image, nullptr, picture.texels.data(), 0, nullptr) == 0) return Error{image.message};
    return picture;
}

/// libjpeg reports an error by a jump, and would otherwise end the process.
struct JpegErrors {
    JpegErrors() {
        jpeg_std_error(&manager);
        manager.output_message = [](j_common_ptr) {};
        manager.error_exit = [](j_common_ptr codec) {
            auto& errors = *reinterpret_cast<JpegErrors*>(codec->err);
            errors.manager.format_message(codec, errors.message.data());
            std::longjmp(errors.way_out, 1);
        };
    }
    jpeg_error_mgr manager{};
    std::jmp_buf way_out{};
    std::array<char, JMSG_LENGTH_MAX> message{};
};

Status read_jpeg(jpeg_decompress_struct& codec, JpegErrors& errors, std::span<const std::uint8_t> bytes,
                 Picture& picture) {
    if (setjmp(errors.way_out) != 0) return Error{errors.message.data()};
    jpeg_create_decompress(&codec);
    jpeg_mem_src(&codec, bytes.data(), bytes.size());
    jpeg_read_header(&codec, TRUE);
    if (std::max(codec.image_width, codec.image_height) > longest_picture_side) return too_large();
    codec.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&codec);
    picture = Picture::blank(codec.output_width, codec.output_height);
    while (codec.output_scanline < codec.output_height) {
        JSAMPROW row = picture.at(0, codec.output_scanline);
        jpeg_read_scanlines(&codec, &row, 1);
    }
    return {};
}

struct JpegOutput {
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
};

Status write_jpeg(jpeg_compress_struct& codec, JpegErrors& errors, const Picture& picture, JpegOutput& output) {
    if (setjmp(errors.way_out) != 0) return Error{errors.message.data(), ErrorKind::failed};
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &output.bytes, &output.size);
    codec.image_width = picture.width;
    codec.image_height = picture.height;
    codec.input_components = 4;
    codec.in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, 86, TRUE);
    codec.optimize_coding = TRUE;
    jpeg_start_compress(&codec, TRUE);
    while (codec.next_scanline < codec.image_height) {
        auto* row = const_cast<JSAMPROW>(picture.at(0, codec.next_scanline));
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    return {};
}

} // namespace

Result<Picture> decode_picture(std::span<const std::uint8_t> bytes) {
    if (bytes.size() >= 8 && png_sig_cmp(bytes.data(), 0, 8) == 0) return decode_png(bytes);
    if (bytes.size() < 2 || bytes[0] != 0xff || bytes[1] != 0xd8) return Error{"only PNG and JPEG images can be drawn"};
    JpegErrors errors;
    jpeg_decompress_struct codec{.err = &errors.manager};
    Picture picture;
    const Status status = read_jpeg(codec, errors, bytes, picture);
    jpeg_destroy_decompress(&codec);
    if (!status) return status.error();
    return picture;
}

Result<std::vector<std::uint8_t>> encode_png(const Picture& picture) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = picture.width,
                    .height = picture.height,
                    .format = PNG_FORMAT_RGB,
                    .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::vector<std::uint8_t> bytes(size);
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, without_alpha(picture).data(), 0, nullptr) == 0) {
        return Error{image.message, ErrorKind::failed};
    }
    bytes.resize(size);
    return bytes;
}

Result<std::vector<std::uint8_t>> encode_jpeg(const Picture& picture) {
    JpegErrors errors;
    jpeg_compress_struct codec{.err = &errors.manager};
    JpegOutput output;
    const Status status = write_jpeg(codec, errors, picture, output);
    jpeg_destroy_compress(&codec);
    std::vector<std::uint8_t> bytes;
    if (status) bytes.assign(output.bytes, output.bytes + output.size);
    std::free(output.bytes);
    if (!status) return status.error();
    return bytes;
}

Picture halved(const Picture& picture) {
    Picture half = Picture::blank(std::max(picture.width / 2, 1U), std::max(picture.height / 2, 1U));
    for (std::uint32_t y = 0; y < half.height; ++y) {
        const std::uint32_t below = std::min(2 * y + 1, picture.height - 1);
        for (std::uint32_t x = 0; x < half.width; ++x) {
            const std::uint32_t beside = std::min(2 * x + 1, picture.width - 1);
            for (int channel = 0; channel < 4; ++channel) {
                const int sum = picture.at(2 * x, 2 * y)[channel] + picture.at(beside, 2 * y)[channel] +
                                picture.at(2 * x, below)[channel] + picture.at(beside, below)[channel];
                half.at(x, y)[channel] = std::uint8_t((sum + 2) / 4);
            }
        }
    }
    return half;
}

void paste(Picture& whole, const Picture& part, std::uint32_t x, std::uint32_t y) {
    for (std::uint32_t row = 0; row < part.height; ++row) {
        std::copy_n(part.at(0, row), std::size_t{part.width} * 4, whole.at(x, y + row));
    }
}

} // namespace spall::render
