import { useProject } from "@/app/session";
import { Page } from "@/ui/Page";

export function HomePage() {
  return <Page title={useProject().name}>{null}</Page>;
}
