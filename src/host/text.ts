export function withoutBom(text: string): string {
  return text[0] === '\uFEFF' ? text.slice(1) : text;
}
