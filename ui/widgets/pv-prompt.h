/* A popover that asks for one line of text, and checks it as it is typed. */
#pragma once

#include <gtk/gtk.h>

#define PV_TYPE_PROMPT (pv_prompt_get_type ())
G_DECLARE_FINAL_TYPE (PvPrompt, pv_prompt, PV, PROMPT, GtkPopover)

typedef struct
{
  const char *title;
  const char *placeholder;

  /* Returns a remark on text that will do, which may be "", and else NULL with @error set. */
  char *(*check) (const char *text, gpointer data, GError **error);
  void (*accept) (const char *text, gpointer data);
} PvQuestion;

/* Points at @area of @parent, and destroys itself when it closes. @question must be static. */
void pv_prompt_ask (GtkWidget *parent, GdkRectangle area, const PvQuestion *question, const char *text,
                    gpointer data);
