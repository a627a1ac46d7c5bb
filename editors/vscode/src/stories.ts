// Which documents are stories, and who colours them.

import { extensions, languages, type TextDocument } from "vscode";

/** By name, since another extension or a setting may give the file any language. */
export const STORIES = [{ scheme: "file", pattern: "**/*.{ink,yarn,yarn.txt}" }];

export const isStory = (document: TextDocument): boolean => languages.match(STORIES, document) > 0;

interface Manifest {
  contributes?: { grammars?: { language?: string }[] };
}

/** Semantic colours would paint over that grammar's. */
export function hasGrammar(document: TextDocument): boolean {
  return extensions.all.some((extension) => {
    const grammars = (extension.packageJSON as Manifest).contributes?.grammars;
    return Array.isArray(grammars) && grammars.some(({ language }) => language === document.languageId);
  });
}
