#pragma once

#include <glib.h>

/* The CRC-32C of the bytes, masked as TensorFlow stores it in records and checkpoints. */
guint32 pv_masked_crc (gconstpointer data, gsize size);
