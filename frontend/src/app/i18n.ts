import i18next from "i18next";
import { create } from "zustand";

export type Language = "en" | "zh";
export const useLanguage = create<Language>(() => "en");

void i18next.init({
  lng: "en",
  fallbackLng: "en",
  resources: {},
  initAsync: false,
  // React escapes, and a user's text in a message must not be read as a placeholder.
  interpolation: { escapeValue: false, skipOnVariables: true },
});

interface Texts {
  [key: string]: string | Texts;
}
type Key<Of> = {
  [Name in keyof Of & string]: Of[Name] extends string
    ? Name extends `${infer Stem}_${"one" | "other"}`
      ? Stem
      : Name
    : `${Name}.${Key<Of[Name]>}`;
}[keyof Of & string];
/** Chinese has no singular, so it leaves out the keys that end in `_one`. */
type Chinese<Of> = {
  [Name in keyof Of as Name extends `${string}_one` ? never : Name]: Of[Name] extends string
    ? string
    : Chinese<Of[Name]>;
};
export type Translate<Of> = (key: Key<Of>, values?: Record<string, string | number | null | undefined>) => string;

/** Registers a folder's texts and gives the hook that reads them. A missing translation is a type error. */
export function defineText<English extends Texts>(folder: string, en: English, zh: NoInfer<Chinese<English>>) {
  i18next.addResourceBundle("en", folder, en);
  i18next.addResourceBundle("zh", folder, zh);
  // Not react-i18next's hook, whose set-up for each component slows a graph of hundreds of nodes.
  const translators = { en: i18next.getFixedT("en", folder), zh: i18next.getFixedT("zh", folder) };
  const translator = (language: Language) => translators[language] as unknown as Translate<English>;
  const useText = () => translator(useLanguage());
  /** In the present language, outside a component. */
  const now: Translate<English> = (key, values) => translator(useLanguage.getState())(key, values);
  return Object.assign(useText, { now });
}
