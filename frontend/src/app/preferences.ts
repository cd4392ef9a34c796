import { create } from "zustand";
import { useLanguage, type Language } from "./i18n";

export type ThemeChoice = "light" | "dark" | "system";

// Cookies, so that the sign-in page and the admin console, which the server renders, follow them too.
function stored<Value extends string>(name: string, allowed: Value[]): Value | undefined {
  return allowed.find((value) => document.cookie.split("; ").includes(`cubeyard_${name}=${value}`));
}

useLanguage.setState(stored<Language>("language", ["en", "zh"]) ?? (navigator.language.startsWith("zh") ? "zh" : "en"));

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

export const usePreferences = create(() => ({
  theme: stored<ThemeChoice>("theme", ["light", "dark"]) ?? "system",
  systemIsDark: darkSystem.matches,
}));
darkSystem.addEventListener("change", ({ matches }) => usePreferences.setState({ systemIsDark: matches }));

export function prefer(choice: { language: Language } | { theme: ThemeChoice }): void {
  for (const [name, value] of Object.entries(choice)) {
    document.cookie = `cubeyard_${name}=${value}; path=/; max-age=31536000; samesite=lax`;
  }
  if ("language" in choice) useLanguage.setState(choice.language);
  else usePreferences.setState(choice);
}

export function useDark(): boolean {
  return usePreferences(({ theme, systemIsDark }) => (theme === "system" ? systemIsDark : theme === "dark"));
}
