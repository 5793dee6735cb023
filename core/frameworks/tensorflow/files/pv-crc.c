#include "core/frameworks/tensorflow/files/pv-crc.h"

#define CASTAGNOLI 0x82f63b78u
#define MASK_DELTA 0xa282ead8u

static gpointer
make_table (gpointer unused)
{
  static guint32 table[256];

  for (guint32 byte = 0; byte < G_N_ELEMENTS (table); byte++)
    {
      table[byte] = byte;
      for (guint bit = 0; bit < 8; bit++)
        table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? CASTAGNOLI : 0);
    }
  return table;
}

guint32
pv_masked_crc (gconstpointer data, gsize size)
{
  static GOnce once = G_ONCE_INIT;
  const guint32 *table = g_once (&once, make_table, NULL);
  guint32 crc = G_MAXUINT32;

  for (gsize i = 0; i < size; i++)
    crc = crc >> 8 ^ table[(crc ^ ((const guint8 *) data)[i]) & 0xff];
  crc = ~crc;
  return (crc >> 15 | crc << 17) + MASK_DELTA;
}
