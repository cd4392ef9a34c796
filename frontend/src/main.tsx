import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./app/global.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { serverAddressOf } from "./app/kubeflowLinks";
import { Studio } from "./app/Studio";

const linked = serverAddressOf(location.hash);
if (linked) location.replace(linked);
else
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <Studio />
    </StrictMode>,
  );
