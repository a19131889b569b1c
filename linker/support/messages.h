/* The catalogue of messages. The entries are in linker/messages/; `--explain` and docs/messages.md come from them. */
#ifndef SUPPORT_MESSAGES_H
#define SUPPORT_MESSAGES_H

#include "linker/support/buffer.h"

typedef enum { WARNING, ERROR } Severity;

typedef enum {
#define MESSAGE(id, code, severity, title, explanation) MSG_##id,
#include "linker/messages/all.def"
#undef MESSAGE
    MESSAGE_COUNT
} MessageId;

typedef struct {
    const char *code; /* such as "L2029" */
    Severity severity;
    const char *title, *explanation;
} Message;

const Message *message(MessageId id);

/* Takes "L2029", "l2029" or "2029". Gives MESSAGE_COUNT if there is no such message. */
MessageId find_message(const char *code);

/* The message's entry in the manual, as Markdown. */
void put_explanation(Buffer *out, MessageId id);

/* The whole of docs/messages.md. */
void put_all_explanations(Buffer *out);

#endif
