/* The program's locale is not ours to change, so UTF-8 is recognised here and not by mbrtowc. */
#include "report/text.h"

/* The bytes of the first character, or 0 if they are not well formed (RFC 3629, section 4). */
static unsigned character_length(const unsigned char *text)
{
	const unsigned lead = text[0];
	const unsigned length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	const unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	const unsigned most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;

	if (lead < 0x80)
		return 1;
	if (lead < 0xc2 || lead > 0xf4 || text[1] < least || text[1] > most)
		return 0;
	for (unsigned i = 2; i < length; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

void print_plain(FILE *out, const char *text)
{
	for (const unsigned char *next = (const unsigned char *)text; *next;) {
		const unsigned length = character_length(next);

		if (!length || *next < ' ' || *next == 0x7f || (*next == 0xc2 && next[1] < 0xa0)) {
			fprintf(out, "\\x%02x", *next++);
		} else {
			fwrite(next, 1, length, out);
			next += length;
		}
	}
}

void print_json_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (const unsigned char *next = (const unsigned char *)text; *next;) {
		const unsigned length = character_length(next);

		if (!length)
			fputs("\\ufffd", out);
		else if (*next < ' ')
			fprintf(out, "\\u%04x", *next);
		else if (*next == '"' || *next == '\\')
			fprintf(out, "\\%c", *next);
		else
			fwrite(next, 1, length, out);
		next += length ? length : 1;
	}
	fputc('"', out);
}
