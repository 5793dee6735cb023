#pragma once

#include <glib.h>

/* The CRC-32C of the bytes, masked as TensorFlow stores it in records and checkpoints. */
guint32 pv_masked_crc (gconstpointer data, gsize size);

/* The little-endian number in @size bytes, which need not be aligned. */
guint64 pv_read_little_endian (const guint8 *at, guint size);
