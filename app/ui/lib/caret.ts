/** A ref for a field that opens with text in it. A browser would leave the caret before the first letter. */
export function caretToEnd(field: HTMLInputElement | HTMLTextAreaElement | null): void {
  // Fields for numbers and dates have no caret to move, and throw if asked.
  if (field && field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length)
}
