// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/image.h"

#include <sys/stat.h>
#include <unistd.h>

static bool list_segments(struct image *image, Elf *elf, uint64_t file_size)
{
	const Elf64_Ehdr *header = elf64_getehdr(elf);
	const Elf64_Phdr *all = elf64_getphdr(elf);
	size_t count;

	if (!header || header->e_machine != EM_X86_64 || !all || elf_getphdrnum(elf, &count))
		return false;
	image->is_fixed = header->e_type == ET_EXEC;
	for (const Elf64_Phdr *load = all; load < all + count; load++) {
		if (load->p_type != PT_LOAD || !load->p_filesz)
			continue;
		if (image->nr_segments == IMAGE_MAX_SEGMENTS || load->p_offset > file_size ||
		    load->p_filesz > file_size - load->p_offset)
			return false;
		image->segments[image->nr_segments++] = (struct image_segment){
			load->p_vaddr, load->p_offset, load->p_filesz, load->p_flags & PF_X
		};
		image->size = MAX(image->size, load->p_offset + load->p_filesz);
	}
	return true;
}

static bool read_bytes(struct image *image, int fd)
{
	image->bytes = g_try_malloc(image->size);
	for (uint64_t done = 0; image->bytes && done < image->size;) {
		ssize_t size = pread(fd, image->bytes + done, image->size - done, (off_t)done);

		if (size <= 0)
			return false;
		done += (uint64_t)size;
	}
	return image->bytes;
}

void image_read(struct image *image, const struct object *object)
{
	struct stat status;

	*image = (struct image){ 0 };
	if (fstat(object_fd(object), &status) ||
	    !list_segments(image, object_elf(object), (uint64_t)status.st_size) ||
	    !read_bytes(image, object_fd(object)))
		image_clear(image);
}

void image_clear(struct image *image)
{
	g_free(image->bytes);
	*image = (struct image){ 0 };
}

static const struct image_segment *segment_at(const struct image *image, uint64_t address)
{
	for (unsigned int i = 0; i < image->nr_segments; i++) {
		if (address - image->segments[i].address < image->segments[i].size)
			return &image->segments[i];
	}
	return NULL;
}

struct bytes image_at(const struct image *image, uint64_t address)
{
	const struct image_segment *segment = segment_at(image, address);
	const uint8_t *start;

	if (!segment)
		return (struct bytes){ .damaged = true };
	start = image->bytes + segment->offset;
	return (struct bytes){ start + (address - segment->address), start + segment->size, false };
}

uint64_t image_code_address(const struct image *image, uint64_t offset)
{
	for (unsigned int i = 0; i < image->nr_segments; i++) {
		const struct image_segment *segment = &image->segments[i];
		uint64_t address = segment->address + offset - segment->offset;

		if (image_code_offset(image, address) == offset)
			return address;
	}
	return 0;
}

uint64_t image_code_offset(const struct image *image, uint64_t address)
{
	const struct image_segment *segment = segment_at(image, address);

	return segment && segment->is_code ? segment->offset + address - segment->address : 0;
}
