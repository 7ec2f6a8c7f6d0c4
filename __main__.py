from wearwhere.core.cli import main

raise SystemExit(main())
