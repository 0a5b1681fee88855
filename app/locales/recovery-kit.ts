/** Every Kith finds the phrase and the peers by their English labels, and takes the first label that it sees. */
const LABEL = /^Id:|(phrase|peer)\s*:/i

/** Translates a kit's explanations. A translation that could pass for a label is not used. */
export function translateKit(kit: string, translate: (line: string) => string): string {
  return kit
    .split('\n')
    .map((line) => (LABEL.test(line) || LABEL.test(translate(line)) ? line : translate(line)))
    .join('\n')
}
