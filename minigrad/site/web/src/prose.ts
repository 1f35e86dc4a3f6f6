// What every page has: the reader's progress, and the way to save their work.

import { offerBackup } from "./work/backup";
import { offerToCarryOn, rememberPlace, showCounts } from "./work/progress";

showCounts();
offerBackup();
if (document.body.classList.contains("home")) offerToCarryOn();
else rememberPlace();
